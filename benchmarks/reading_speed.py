"""Reading scores beside music21 and pretty_midi, and a whole folder on every core."""

import os
import pickle
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import music21
import numpy as np
import pretty_midi

from benchmarks.timing import run_python, seconds
from musiclib.corpus.builtin import BUILTIN_SETS, builtin_piece, builtin_set, corpus_folder
from musiclib.evidence import Figure, Row
from musiclib.score.io.read import read_score
from musiclib.score.io.write import score_bytes
from musiclib.score.model import Score
from training.outside_data import data_folder

_SAMPLE = 30
_MEASURE_MEMORY = """
import pathlib, pickle, re
from musiclib import MusiclibError, engrave
from musiclib.convert import file_bytes
from musiclib.limits import PAGE_LIMITS
from musiclib.score.io.read import parse_scores

def megabytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000

score = pickle.loads(pathlib.Path({file!r}).read_bytes())
before = megabytes("VmRSS")
try:
    {job}
except MusiclibError as error:
    assert "790,000" in str(error), error
print(megabytes("VmHWM") - before)
"""


def _spread(files: list[Path]) -> list[Path]:
    """A sample that is evenly spread by size."""
    step = len(files) // _SAMPLE
    return sorted(files, key=lambda file: (file.stat().st_size, file))[step // 2 :: step]


def _cpu_s(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def _ratio(files: Sequence[Path], peer: Callable[[Path], object]) -> float:
    def both_s(file: Path) -> tuple[float, float]:
        try:
            return _cpu_s(lambda: peer(file)), _cpu_s(lambda: read_score(file).key)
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
        "Reading is in CPU time. Files that music21 refuses are left out.",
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
        Row("592 piano scores, the next time", round(again_s, 2)),
        Row("The slowest built-in set", round(max(sets_s), 2)),
    ]
    return Figure("Reading a folder", "seconds", rows, "A new process each time, on every core.")


def _large_scores() -> dict[str, Score]:
    """Inputs at a page's limits: a real piece over and over, and one endless note."""
    rag = builtin_piece("Joplin: Maple Leaf Rag").at_tempo(100)

    def repeated(times: int) -> Score:
        long = rag.select(np.tile(np.arange(len(rag)), times))
        turn = np.arange(len(long)) % times
        span = np.ceil(rag.length_quarters / 2) * 2
        return replace(long, onset_quarters=long.onset_quarters + span * turn, key_signatures=())

    return {
        "195,000 notes": repeated(195_000 // len(rag)),
        "100,000 notes": repeated(100_000 // len(rag)),
        "20 minutes": repeated(9).until(1995),
        "a note of 790,000 bars": Score.from_notes([(0, 790_000, 67)], meter="1/4"),
    }


def _peak_mb(job: str, content: bytes) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "input")).write_bytes(content)
        return round(float(run_python(_MEASURE_MEMORY.format(file=str(file), job=job))))


def _memory() -> Figure:
    scores = _large_scores()
    rows = []
    for name, suffix in [
        ("195,000 notes", ".musicxml"),
        ("195,000 notes", ".mid"),
        ("195,000 notes", ".png"),
        ("20 minutes", ".wav"),
        ("a note of 790,000 bars", ".musicxml"),
    ]:
        job = f"file_bytes(score, {suffix!r}, polyphonic=True, limits=PAGE_LIMITS)"
        rows.append(Row(f"Writing {name} as {suffix}", _peak_mb(job, pickle.dumps(scores[name]))))
    job = "engrave(score, limits=PAGE_LIMITS)"
    rows.append(
        Row("Engraving 195,000 notes", _peak_mb(job, pickle.dumps(scores["195,000 notes"])))
    )
    for name, suffix in [
        ("100,000 notes", ".musicxml"),
        ("195,000 notes", ".mid"),
        ("195,000 notes", ".png"),
    ]:
        content = score_bytes(scores[name], suffix, polyphonic=True)
        peak = _peak_mb("parse_scores(score, 'file', limits=PAGE_LIMITS)", pickle.dumps(content))
        rows.append(Row(f"Reading {name} from {len(content) / 1e6:.1f} MB of {suffix}", peak))
    method = (
        "The rise in a new process's peak resident memory, under the pages' limits, over what it "
        "holds with the input loaded. The Maple Leaf Rag is repeated to each size."
    )
    return Figure("Memory of the largest jobs", "MB", rows, method, "The endless note is refused.")


def run() -> list[Figure]:
    return [_per_core(), _whole_folders(), _memory()]
