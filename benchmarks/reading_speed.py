"""Reading scores beside music21 and pretty_midi, and a whole folder on every core."""

import os
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import music21
import pretty_midi

from benchmarks.timing import run_python, seconds
from musiclib.corpus.builtin import BUILTIN_SETS, builtin_piece, builtin_set, corpus_folder
from musiclib.evidence import Figure, Row
from musiclib.score.io.read import read_score
from musiclib.score.io.write import score_bytes
from training.outside_data import data_folder

_SAMPLE = 30


def _spread(files: list[Path]) -> list[Path]:
    """A sample that is evenly spread by size."""
    step = len(files) // _SAMPLE
    return sorted(files, key=lambda file: (file.stat().st_size, file))[step // 2 :: step]


def _ratio(files: Sequence[Path], peer: Callable[[Path], object]) -> float:
    def both_s(file: Path) -> tuple[float, float]:
        try:
            return seconds(lambda: peer(file)), seconds(lambda: read_score(file).key)
        except music21.Music21Exception:
            return 0, 0

    with warnings.catch_warnings(action="ignore"):
        both_s(files[0])  # imports are not counted
        theirs_s, ours_s = map(sum, zip(*map(both_s, files), strict=True))
    return round(theirs_s / ours_s, 1)


def _writing_ratio() -> float:
    chorale = builtin_piece("Bach: Chorale, BWV 66.6")
    stream = music21.converter.parseData(score_bytes(chorale, ".musicxml"))
    theirs_s = seconds(music21.musicxml.m21ToXml.GeneralObjectExporter(stream).parse, repeats=5)
    return round(theirs_s / seconds(lambda: score_bytes(chorale, ".musicxml"), repeats=5), 1)


def _per_core() -> Figure:
    parse = partial(music21.converter.parse, forceSource=True)
    piano, midi = (
        [*data_folder().glob(each)] for each in ("scores/piano/**/*.mxl", "midi/*/*.mid")
    )
    kern, abc = ([*corpus_folder().glob(each)] for each in ("palestrina/*.krn", "ryans*/*.abc"))
    rows = [
        Row("MusicXML piano scores, than music21", _ratio(_spread(piano), parse)),
        Row("Target for the piano scores", 10, "target"),
        Row("kern, than music21", _ratio(_spread(kern), parse)),
        Row("ABC, than music21", _ratio(_spread(abc), parse)),
        Row(
            "MIDI, than pretty_midi",
            _ratio(_spread(midi), lambda f: pretty_midi.PrettyMIDI(str(f))),
        ),
        Row("Writing MusicXML, than music21", _writing_ratio()),
    ]
    return Figure(
        "Reading on one core",
        "times faster",
        rows,
        f"About {_SAMPLE} files of each kind, evenly spread by size, with no cache on either side. "
        "Files that music21 refuses are left out.",
        "The peers only parse, and keep far more than notes. We also unfold repeats, merge ties, "
        "quantise MIDI and find the key.",
    )


def _whole_folders() -> Figure:
    read = f"import musiclib; musiclib.read_scores([{str(data_folder() / 'scores/piano')!r}])"
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, MUSICLIB_CACHE=cache):
        first_s, again_s = seconds(lambda: run_python(read)), seconds(lambda: run_python(read))
    sets_s = [seconds(partial(builtin_set.__wrapped__, name)) for name in BUILTIN_SETS]
    rows = [
        Row("592 piano scores, the first time", round(first_s, 1)),
        Row("Target, the first time", 20, "target"),
        Row("592 piano scores, the next time", round(again_s, 2)),
        Row("Target, the next time", 2, "target"),
        Row("The slowest built-in set", round(max(sets_s), 2)),
    ]
    return Figure("Reading a folder", "seconds", rows, "A new process each time, on every core.")


def run() -> list[Figure]:
    return [_per_core(), _whole_folders()]
