"""Each job as a command and as a Python call, on a usual input and on ten times as much."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import run_command, run_python, seconds
from musiclib.convert import write_score
from musiclib.evidence import Figure, Row
from musiclib.score.io.read import read_score
from musiclib.score.model import Score
from training.outside_data import data_folder

# A command and the call that does the same. FILE is one score, FOLDER many, and SONG a recording.
JOBS = {
    "notes": ("notes FILE --json", "read_score('FILE').key"),
    "convert to PNG": ("convert FILE OUT.png", "convert_file('FILE', 'OUT.png')"),
    "convert to MusicXML": ("convert FILE OUT.xml", "convert_file('FILE', 'OUT.xml')"),
    "convert to MP3": ("convert FILE OUT.mp3", "convert_file('FILE', 'OUT.mp3')"),
    "generate": ("generate FOLDER -o OUT.mid", "generate(read_scores(['FOLDER']))"),
    "evaluate": ("evaluate FOLDER --json", "evaluate(read_scores(['FOLDER']))"),
    "harmony train": (
        "harmony train FOLDER -o OUT.npz",
        "train_embedding(read_scores(['FOLDER']))",
    ),
    "vocals": ("vocals SONG --json", "detect_vocals('SONG')"),
}
# getrusage's peak would start from this process's, so the child's own is read from /proc.
_MEASURE = """
import json, time
from musiclib import *
start = time.perf_counter()
{call}
elapsed = time.perf_counter() - start
print(json.dumps([elapsed, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])]))
"""


def _repeated(score: Score, times: int) -> Score:
    shifts = np.repeat(np.arange(times) * score.length_quarters, len(score))
    columns: dict[str, Any] = {
        name: np.tile(column, times) for name, column in score.columns().items()
    }
    columns["onset_quarters"] += shifts
    return replace(score, **columns)


def _inputs(folder: Path, scale: int) -> dict[str, Path]:
    prelude = _repeated(read_score(data_folder() / "scores/wtc/06-D-minor.mxl"), scale)
    names = {"FILE": "score.musicxml", "SONG": "song.mp3", "FOLDER": "tunes", "OUT": "out"}
    paths = {word: folder / f"{scale}-{name}" for word, name in names.items()}
    write_score(prelude, paths["FILE"])
    write_score(prelude, paths["SONG"])
    paths["FOLDER"].mkdir()
    for tune in sorted(data_folder().glob("midi/folk-nottingham/reels*"))[: 20 * scale]:
        (paths["FOLDER"] / tune.name).write_bytes(tune.read_bytes())
    return paths


def _filled(template: str, paths: dict[str, Path]) -> str:
    for word, path in paths.items():
        template = template.replace(word, path.as_posix())
    return template


def _command_s(template: str, paths: dict[str, Path], *, repeats: int = 1) -> float:
    return seconds(
        lambda: run_command(*(_filled(word, paths) for word in template.split())), repeats=repeats
    )


def run() -> list[Figure]:
    commands, calls, growth = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        usual, tenfold = (_inputs(Path(folder), scale) for scale in (1, 10))
        starts = [
            Row("musiclib --help", round(_command_s("--help", {}, repeats=5), 2)),
            Row("musiclib notes", round(_command_s(JOBS["notes"][0], usual, repeats=5), 2)),
            Row(
                "musiclib corpus search", round(_command_s("corpus search bach", {}, repeats=5), 2)
            ),
        ]
        for name, (command, call) in JOBS.items():
            measured = []
            for size, paths in {"usual": usual, "ten times": tenfold}.items():
                call_s, peak = json.loads(run_python(_MEASURE.format(call=_filled(call, paths))))
                commands.append(Row(f"{name}, {size}", round(_command_s(command, paths), 2)))
                calls.append(Row(f"{name}, {size}", round(call_s, 3)))
                measured.append((call_s, peak))
            time_ratio, memory_ratio = np.divide(measured[1], measured[0]).round(1).tolist()
            growth += [Row(f"{name}: time", time_ratio), Row(f"{name}: peak memory", memory_ratio)]
    inputs = (
        "The usual input is a Bach prelude, as MusicXML or MP3, or a folder of 20 reels in MIDI. "
        "Ten times is that prelude played ten times over, or 200 reels."
    )
    first_call = "Each is the first call in a new process, so libraries that it loads are counted."
    return [
        Figure(
            "Starting a command", "seconds", starts, "Medians of five; `notes` reads a prelude."
        ),
        Figure("Commands", "seconds", commands, f"{inputs} Folders come from the reading cache."),
        Figure("Python calls", "seconds", calls, first_call),
        Figure(
            "The cost of ten times the input",
            "times as much",
            growth,
            "The Python calls above.",
            "Fixed costs, such as the libraries' own memory, make these ratios smaller. Harmony "
            "training makes fewer passes over more music, so its time barely grows.",
        ),
    ]
