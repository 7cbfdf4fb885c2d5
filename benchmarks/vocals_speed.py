"""What finding vocals costs, beside the peer and beside decoding alone."""

import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np
import psutil

from benchmarks.browser import chromium, device, open_page, serve
from musiclib.audio.decode import decode, decode_blocks
from musiclib.evidence import Column, Comparison, Entry
from musiclib.vocals.detect import Calibration, analyse_samples, detect_vocals
from musiclib.vocals.features import SAMPLE_RATE
from training.outside_data import data_folder

_RATE = 44_100
_SONG_S = 240
_REPEATS = 7


def run() -> list[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        song = Path(folder) / "song.mp3"
        song.write_bytes(four_minute_song("mp3", "libmp3lame"))
        command = [sys.executable, "-m", "musiclib", "vocals", song]
        ours, peer = _times(partial(detect_vocals, song)), _times(_peer(song))
        entries = [
            Entry("Our network, in Python", ours),
            Entry("FireRedVAD", peer, "peer"),
            Entry(
                "Our regressor on YAMNet", _times(lambda: detect_vocals(song, detector="yamnet"))
            ),
            Entry("Decoding alone", _times(partial(_decode_alone, song)), "baseline"),
            Entry(
                "Our network, as a command",
                _times(partial(subprocess.run, command, check=True, capture_output=True)),
            ),
            Entry("Our network, on the page", [_page_wait_s(song), None]),
        ]
    return [
        Comparison(
            title="How long does a song take?",
            answer=f"Four minutes of MP3 take {ours[0]:.2f} s, and FireRedVAD needs "
            f"{peer[1] / ours[1]:.1f} times as much CPU time.",
            measure="A four-minute song",
            columns=[Column("Wait", "s", 2), Column("CPU", "s", 2)],
            entries=entries,
            method=f"A stereo MP3 at 192 kbit/s; medians of {_REPEATS} runs, on one thread. The "
            "command's time includes starting Python. The page's runs from choosing the file in "
            "Chromium until its sound can play, with the upload over loopback.",
            sources="“On the Run” by Joshua Morin, from UltraStar. FireRedVAD is by the FireRed "
            "team.",
            caveat="FireRedVAD runs in PyTorch in 32-bit arithmetic, as published, but through our "
            "own code and decoder. Our network runs in 8 bits, which gains most on recent "
            "processors. Decoding alone throws each frame away, without resampling it.",
        )
    ]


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


def _times(job: Callable[[], object]) -> list[float]:
    """The median wall time and CPU time, with that of child processes."""

    def now() -> np.ndarray:
        children = psutil.Process().cpu_times()[2:4]
        return np.array([time.perf_counter(), time.process_time() + sum(children)])

    moments = [now()]
    for _ in range(_REPEATS):
        job()
        moments.append(now())
    return np.median(np.diff(moments, axis=0), axis=0).tolist()


def _peer(song: Path) -> Callable[[], object]:
    import torch

    from training.vocals.fireredvad import load_fireredvad

    torch.set_num_threads(1)
    predict, calibration = load_fireredvad().predict, Calibration(1, 0, 2)
    return lambda: analyse_samples(
        decode_blocks(song, SAMPLE_RATE), predict, calibration
    ).timeline()


def _decode_alone(song: Path) -> None:
    with av.open(song) as file:
        for _ in file.decode(audio=0):
            pass


def _page_wait_s(song: Path) -> float:
    times = []
    with serve() as server, chromium() as browser:
        for _ in range(_REPEATS):
            page = open_page(device(browser), f"{server.url}/vocals")
            start = time.perf_counter()
            page.locator("input[type=file]").set_input_files(song)
            page.wait_for_function("document.querySelector('audio')?.duration > 200")
            times.append(time.perf_counter() - start)
            page.close()
    return statistics.median(times)
