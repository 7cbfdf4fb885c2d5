"""The time and peak memory of whole commands, on usual inputs and on very large ones."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
import psutil

from musiclib import Score, read_score, write_score
from musiclib.audio.decode import decode
from musiclib.evidence import Column, Comparison, Entry
from musiclib.limits import MEGABYTE
from training.outside_data import data_folder

SONGS, BARS, NOTES, MINUTES = 200, 400, 330_000, 109
_SAMPLE_EVERY_S = 0.02
_SONG, _RATE = "vocals/ultrastar/joshua_morin_on_the_run.opus", 44_100


def _resident_bytes(command: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in (command, *command.children(recursive=True)))
    return 0


def _measure(arguments: str, folder: Path) -> list[float]:
    """Wall seconds, and the peak megabytes of all the command's processes, with an empty cache."""
    command = [sys.executable, "-m", "musiclib", *arguments.split()]
    environment = os.environ | {"MUSICLIB_CACHE": tempfile.mkdtemp(dir=folder)}
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process))
            time.sleep(_SAMPLE_EVERY_S)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return [time.perf_counter() - start, peak / MEGABYTE]


def _long_score() -> Score:
    """Real piano pieces, one after another."""
    notes: list[tuple[float, float, int]] = []
    start = 0.0
    for score in map(read_score, sorted(data_folder().glob("scores/piano/dcml/*/*.mxl"))):
        notes += [(start + onset, length, pitch) for onset, length, pitch in score.notes()]
        start += score.length_quarters // 4 * 4 + 4
        if len(notes) >= NOTES:
            return Score.from_notes(notes[:NOTES])
    raise ValueError("The piano scores have too few notes.")


def _long_mp3() -> bytes:
    """The frames of a song's first minute, over and over."""
    samples = decode(data_folder() / _SONG, _RATE)[: 60 * _RATE] / 2
    sound = av.AudioFrame.from_ndarray(np.stack([samples, np.roll(samples, 200)]), "fltp", "stereo")
    encoder = av.CodecContext.create("libmp3lame", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.layout, encoder.format, encoder.bit_rate = "stereo", "fltp", 192_000
    encoder.sample_rate = sound.sample_rate = _RATE
    frames = list(map(bytes, encoder.encode(sound)))
    return b"".join(islice(cycle(frames), MINUTES * 60 * _RATE // encoder.frame_size))


def _gather_inputs(folder: Path) -> None:
    data = data_folder()
    (folder / "chorales185").symlink_to((data / "chorales185").resolve())
    (folder / "lieder").symlink_to((data / "scores/lieder").resolve())
    shutil.copy(data / "scores/wtc/06-D-minor.mxl", folder / "prelude.mxl")
    (folder / "songs").mkdir()
    for song in sorted(data.glob("melody/pop909/*.mid"))[:SONGS]:
        shutil.copy(song, folder / "songs")
    write_score(_long_score(), folder / "long.musicxml")
    (folder / "long.mp3").write_bytes(_long_mp3())


def time_and_memory() -> Comparison:
    jobs = {
        "Picture a prelude": "convert prelude.mxl picture.png",
        "Its surprise": "surprise prelude.mxl --corpus chorales",
        "Its chords and keys": "harmony analyse prelude.mxl",
        "Set its tune in four parts": "harmonize prelude.mxl -o parts.mid",
        "Generate a tune, as sound": "generate -o tune.mp3",
        f"Generate {BARS} bars": f"generate --bars {BARS} -o tune.mid",
        "Evaluate on 185 chorales": "evaluate chorales185",
        f"Evaluate on {SONGS} pop songs": "evaluate songs",
        "Train word2vec on 1,460 songs": "harmony train lieder -o vectors.npz",
        f"Read {NOTES:,} notes of MusicXML": "notes long.musicxml --json",
        f"Find vocals in {MINUTES} minutes of MP3": "vocals long.mp3 --json",
    }
    with tempfile.TemporaryDirectory() as name:
        _gather_inputs(folder := Path(name))
        found = {label: _measure(arguments, folder) for label, arguments in jobs.items()}
        floor = _measure("--help", folder)
    longest_s, most_mb = map(max, zip(*found.values(), strict=True))
    return Comparison(
        title="What do the largest jobs take?",
        answer=f"The longest of these commands takes {longest_s:.0f} seconds, and none needs more "
        f"than {math.ceil(most_mb):,} MB.",
        measure="One command, from start to end",
        columns=[Column("Time", "s"), Column("Peak memory", "MB", 0)],
        entries=[
            *(Entry(label, values) for label, values in found.items()),
            Entry("Only print the help", floor, "baseline"),
        ],
        method="One run of each command at its defaults, with an empty cache, on every core. "
        "Memory is the sum of all its processes' resident sets, sampled "
        f"every {1000 * _SAMPLE_EVERY_S:.0f} ms. The long score is real piano pieces end to end, "
        "and the long recording is a minute of a stereo song over and over, at 192 kbit/s.",
        caveat="Memory that processes share is counted in each. More cores take less time and more "
        "memory.",
        sources="A Bach prelude from When in Rome, the chorales of Pearce's thesis (2005), POP909 "
        "(Wang et al. 2020), OpenScore Lieder, the DCML piano scores and an UltraStar song.",
    )
