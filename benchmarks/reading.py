"""Which MusicXML files open, and which ABC tunes are played rightly, beside music21.

This needs ``abc2midi``, from Debian's abcmidi package.
"""

import random
import re
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from music21 import converter

from benchmarks.oracles import abc2midi_notes, music21_notes, music21_reading, rounded
from musiclib.corpus.builtin import corpus_folder
from musiclib.errors import MusiclibError
from musiclib.evidence import Column, Comparison, Entry
from musiclib.files import find_files
from musiclib.score.io.read import parse_scores, read_score
from training.outside_data import data_folder

_ABC_TUNES = 200


def _both_readings(folder: str) -> list[tuple[Counter, Counter]]:
    """Our notes and music21's, for each MusicXML file in which either finds some."""
    readings = []
    for file in find_files([data_folder() / "musicxml" / folder], (".xml", ".musicxml", ".mxl")):
        ours: Counter = Counter()
        with suppress(MusiclibError):
            ours = rounded(read_score(file).notes())
        theirs = music21_reading(Path(file))
        readings.append((ours, rounded(theirs.played_by_marks if theirs else [])))
    return list(filter(any, readings))


def _abc_tunes() -> list[str]:
    tunes = [
        tune
        for file in sorted(corpus_folder().glob("[aor]*/*.abc"))
        for tune in re.split(r"(?m)^(?=X:)", file.read_text("utf-8"))[1:]
        # abc2midi plays ornaments, and passes over a da capo.
        if not re.search(r"(?i:d\.? ?[cs]\b|capo|segno)|[~TR]", tune.partition("\nK:")[2])
    ]
    return random.Random(0).sample(tunes, _ABC_TUNES)


def _our_pitches(tune: str) -> list[int]:
    return parse_scores(tune.encode(), "tune")[0].pitch.tolist()


def _music21_pitches(tune: str) -> list[int]:
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # It raises many kinds.
        stream = converter.parseData(f"%abc-2.1\n{tune}", format="abc")
        if stream.recurse().getElementsByClass("Repeat"):
            stream = stream.expandRepeats()
        return [pitch for _, _, pitch in music21_notes(stream.stripTies())]
    return []


def run() -> list[Comparison]:
    suite, exported = _both_readings("suite"), _both_readings("exporters")
    opened = [100 * np.mean([[*map(bool, both)] for both in each], 0) for each in (suite, exported)]
    alike = [ours == theirs for ours, theirs in filter(all, suite + exported)]
    played = {tune: Counter(pitch for _, pitch in abc2midi_notes(tune)) for tune in _abc_tunes()}

    def percent_right(read: Callable[[str], list[int]]) -> float:
        return 100 * float(np.mean([Counter(read(tune)) == each for tune, each in played.items()]))

    ours, theirs = np.column_stack(
        [*opened, [*map(percent_right, (_our_pitches, _music21_pitches))]]
    )
    comparison = Comparison(
        title="Does it read real files?",
        answer=f"It opens {ours[1]:.0f}% of a set of MusicXML files from real programs, and "
        f"music21 {theirs[1]:.0f}%. It plays {ours[2]:.0f}% of ABC tunes as the format's reference "
        f"player does, and music21 {theirs[2]:.0f}%.",
        measure="Share of files",
        columns=[
            Column("Test suite, opened", "%"),
            Column("Exported, opened", "%"),
            Column("ABC, right", "%"),
        ],
        entries=[Entry("Musiclib", ours.tolist()), Entry("music21", theirs.tolist(), "peer")],
        method=f"{len(suite)} files of the MusicXML test suite and {len(exported)} as notation "
        f"programs wrote them, in which either reader finds pitched notes. Of the {len(alike)} "
        f"that both open, {sum(alike)} have every played note the same in onset, length and "
        f"pitch. One of {_ABC_TUNES} random fiddle tunes, without ornaments or jumps, is right if "
        "each pitch is played as often as abc2midi plays it.",
        caveat="To open a file is not to read it rightly; `docs/scores.md` says who is right where "
        "the two differ. Our readers were developed with these files at hand. A chart of "
        "chord slashes counts against us: we refuse it, and music21 plays them as notes.",
        sources="The MusicXML test suite as kept by cuthbertLab; exported files from public "
        "repositories; tunes from Aird's, O'Neill's and Ryan's books in music21's corpus.",
    )
    return [comparison]
