"""What finding vocals costs, beside decoding alone, in time and in memory."""

import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil

from benchmarks.browser import chromium, device, open_page, serve
from benchmarks.timing import seconds
from musiclib.audio.decode import decode
from musiclib.evidence import Figure, Row
from musiclib.vocals.detect import detect_vocals
from training.outside_data import data_folder

_RATE = 44_100
_SONG_S = 240
_SONGS = 10
_REPEATS = 5
_DECODE_ALONE = """
import sys, av
for path in sys.argv[1:]:
    with av.open(path) as file:
        for frame in file.decode(audio=0):
            pass
"""
_SCORE = [sys.executable, "-m", "musiclib", "vocals", "--json"]


def run() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mp3 = four_minute_song("mp3", "libmp3lame")
        songs = [folder / f"{number}.mp3" for number in range(_SONGS)]
        for song in songs:
            song.write_bytes(mp3)
        (flac := folder / "song.flac").write_bytes(four_minute_song("flac", "flac"))
        return [_cost(songs), _waits(songs[0], flac), _memory(songs[0], folder / "long.mp3")]


def four_minute_song(kind: str, codec: str) -> bytes:
    """Four minutes of a real song, as a stereo file of CD quality."""
    samples = decode(data_folder() / "vocals/ultrastar/joshua_morin_on_the_run.opus", _RATE) / 2
    stereo = np.stack([samples, np.roll(samples, 200)])[:, : _SONG_S * _RATE].copy()
    frame = av.AudioFrame.from_ndarray(stereo, "fltp", "stereo")
    frame.sample_rate = _RATE
    file = io.BytesIO()
    with av.open(file, "w", kind) as container:
        stream = container.add_stream(codec, _RATE, {"b": "192k"}, layout="stereo")
        assert isinstance(stream, av.AudioStream)
        container.mux(stream.encode(frame))  # At this rate, PyAV 19.2 fails to flush an MP3.
    return file.getvalue()


def _cpu_s(command: list[str], songs: list[Path]) -> float:
    before = os.times()
    subprocess.run([*command, *songs], check=True, capture_output=True)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def _cost(songs: list[Path]) -> Figure:
    ratio = statistics.median(
        _cpu_s(_SCORE, songs) / _cpu_s([sys.executable, "-c", _DECODE_ALONE], songs)
        for _ in range(_REPEATS)
    )
    return Figure(
        "The cost of scoring ten songs",
        "times the CPU time of decoding alone",
        [
            Row("musiclib vocals", round(ratio, 2)),
            Row("PyAV, decoding alone", 1, "peer"),
        ],
        f"Ten copies of a four-minute stereo MP3 at 192 kbit/s; the median of {_REPEATS} pairs of "
        "new processes, start-up and workers included.",
        "Decoding alone throws each frame away: no mixing down, resampling or arrays.",
    )


def _waits(mp3: Path, flac: Path) -> Figure:
    rows = [
        Row("Python call, MP3", round(seconds(lambda: detect_vocals(mp3), repeats=_REPEATS), 2)),
        Row("Command, MP3", round(seconds(lambda: _cpu_s(_SCORE, [mp3]), repeats=_REPEATS), 2)),
    ]
    with serve() as server, chromium() as browser:
        for song in (mp3, flac):
            times = []
            for _ in range(3):
                page = open_page(device(browser), f"{server.url}/vocals")
                start = time.perf_counter()
                page.locator("input[type=file]").set_input_files(song)
                page.wait_for_function("document.querySelector('audio')?.duration > 200")
                times.append(time.perf_counter() - start)
                page.close()
            rows.append(Row(f"Page, {song.suffix[1:].upper()}", round(statistics.median(times), 2)))
    return Figure(
        "The wait for a four-minute song",
        "seconds",
        rows,
        "Medians. On the page, from choosing the file in Chromium until its sound can play.",
        "The upload is over loopback. Any file but an MP3 is also encoded, for playback.",
    )


def _memory(song: Path, long: Path) -> Figure:
    long.write_bytes(song.read_bytes()[2_000:] * (7200 // _SONG_S))  # Without its length tag.
    rows = []
    for label, path in (("Four minutes", song), ("Two hours", long)):
        process, peak = psutil.Popen([*_SCORE, path], stdout=subprocess.DEVNULL), 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode:
            raise RuntimeError(f"{path} was refused.")
        rows.append(Row(label, round(peak / 1e6)))
    return Figure(
        "Peak memory of the vocals command",
        "MB",
        rows,
        "Resident memory, sampled every 5 ms.",
    )
