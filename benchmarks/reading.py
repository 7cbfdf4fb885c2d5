"""Which outside scores are read, and how their notes compare with other programs'.

``python -m benchmarks.reading`` lists each file that differs from music21.
"""

import io
import random
import re
import shutil
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.oracles import abc2midi_notes, music21_notes, music21_reading, rounded
from musiclib.corpus.builtin import corpus_folder
from musiclib.errors import MusiclibError
from musiclib.evidence import Figure, Row
from musiclib.files import find_files
from musiclib.limits import COMMAND_LIMITS
from musiclib.parallel import map_files
from musiclib.score.io.archive import score_members
from musiclib.score.io.batch import read_files
from musiclib.score.io.midi.events import read_events
from musiclib.score.io.midi.notes import pitched_notes
from musiclib.score.io.musicxml.reader import read_musicxml
from musiclib.score.io.read import parse_scores, read_score
from musiclib.score.io.repeats import playing_order
from musiclib.score.melody import melody
from musiclib.score.melody.lines import top_notes
from musiclib.score.model import Score
from training.outside_data import data_folder

SAME = "Every note the same"

_EVERY_NTH_SCORE = 20  # music21 takes seconds over each
_PLAYED_SETS = {
    "POP909, with its tracks": "melody/pop909",
    "POP909, on one track": "midi/pop-pop909",
    "Classical piano": "midi/classical-pianomidide",
}


@dataclass(frozen=True)
class Comparison:
    """The first stage at which two readings of a file part, and their notes as written."""

    stage: str
    written_by_both: int = 0
    written_by_either: int = 0


def compare(file: str) -> Comparison:
    ours, theirs, content = read_score(file), music21_reading(Path(file)), Path(file).read_bytes()
    if theirs is None:
        return Comparison("music21 fails on the file")
    if content.startswith(b"PK"):
        content = next(score_members(content, (".xml", ".musicxml"))).open().read()
    sheet = read_musicxml(io.BytesIO(content), COMMAND_LIMITS)
    written, their_written = (
        rounded(sheet.notes.table()[["bar", "onset_quarters", "duration_quarters", "pitch"]]),
        rounded(theirs.written),
    )
    played, by_marks = rounded(ours.notes()), rounded(theirs.played_by_marks)
    if played == rounded(theirs.played):
        stage = SAME
    elif played == by_marks:
        stage = "The same once music21's own tie marks are followed"
    elif written < their_written:
        stage = "music21 plays cue notes or drums"
    elif written != their_written:
        stage = "Written notes differ"
    elif theirs.bar_order is None:
        stage = "music21 cannot unfold the repeats"
    elif list(playing_order(sheet.bars)) != theirs.bar_order:
        stage = "Order of bars differs"
    elif any(staff.is_tablature for staff in sheet.staves):
        stage = "music21 plays tablature twice"
    elif {(onset, pitch) for onset, _, pitch in played} <= {(on, p) for on, _, p in by_marks}:
        stage = "Loosely marked ties differ"
    else:
        stage = "Bar lengths differ"
    return Comparison(stage, (written & their_written).total(), (written | their_written).total())


def comparisons() -> dict[str, Comparison]:
    suffixes = (".xml", ".musicxml", ".mxl")
    files = find_files([data_folder() / "musicxml"], suffixes)
    files += find_files([data_folder() / "scores"], suffixes)[::_EVERY_NTH_SCORE]
    results = zip(files, map_files(compare, files, progress=True), strict=True)
    return {file: each for file, each in results if isinstance(each, Comparison)}


def _files_read() -> Figure:
    def outcome(result: object) -> str:
        if not isinstance(result, MusiclibError):
            return "Read"
        return "Refused: no pitched notes" if "no pitched" in str(result) else "Refused: malformed"

    folders = [data_folder() / name for name in ("musicxml", "scores", "midi")]
    counts = Counter(outcome(result) for _, result in read_files(folders, progress=True))
    method = (
        "The MusicXML test suite, files from 37 exporters, the piano scores, songs and preludes, "
        "and the MIDI sets. One file in the suite is malformed at its source."
    )
    return Figure("Files read", "files", [Row(*each) for each in counts.most_common()], method)


def _against_music21() -> Figure:
    compared = list(comparisons().values())
    both = sum(each.written_by_both for each in compared)
    either = sum(each.written_by_either for each in compared)
    return Figure(
        "MusicXML beside music21, note for note",
        "files",
        [Row(*each) for each in Counter(each.stage for each in compared).most_common()],
        f"The test suite, the exporters' files and every {_EVERY_NTH_SCORE}th of the other scores. "
        "Onset, duration and sounding pitch of every played note, to a thousandth of a quarter, "
        "against music21 after `toSoundingPitch`, `expandRepeats` and `stripTies`. A file that "
        "differs is counted at the first stage where it does. Before repeats and ties, "
        f"{100 * both / either:.2f}% of the {either:,} written notes are the same.",
        "One differing note is enough to count a file as different. docs/scores.md says who is "
        "right in each kind of difference.",
    )


def _abc_against_abc2midi() -> Figure:
    from music21 import converter

    if not shutil.which("abc2midi"):
        raise SystemExit("This benchmark needs abc2midi, from the abcmidi package.")
    tunes = [
        tune
        for file in sorted(corpus_folder().glob("[aor]*/*.abc"))
        for tune in re.split(r"(?m)^(?=X:)", file.read_text("utf-8"))[1:]
        # abc2midi plays ornaments, and passes over a da capo.
        if not re.search(r"(?i:d\.? ?[cs]\b|capo|segno)|[~TR]", tune.partition("\nK:")[2])
    ]
    sample = random.Random(0).sample(tunes, 200)
    agreeing: Counter[str] = Counter()
    for tune in sample:
        expected = Counter(pitch for _, pitch in abc2midi_notes(tune))
        agreeing["ours"] += (
            Counter(parse_scores(tune.encode(), "tune")[0].pitch.tolist()) == expected
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                stream = converter.parseData(f"%abc-2.1\n{tune}", format="abc")
                if stream.recurse().getElementsByClass("Repeat"):
                    stream = stream.expandRepeats()
            agreeing["peer"] += (
                Counter(note[2] for note in music21_notes(stream.stripTies())) == expected
            )
        except Exception:  # it raises errors of many kinds
            continue
    rows = [Row("Musiclib", agreeing["ours"] / 2), Row("music21", agreeing["peer"] / 2, "peer")]
    method = (
        "200 random fiddle tunes from music21's corpus, without ornaments or jumps. A tune agrees "
        "if each pitch is played as often as abc2midi, the format's reference player, plays it."
    )
    return Figure("ABC tunes that agree with abc2midi", "% of tunes", rows, method)


def _sliver_share(line: Score) -> float:
    rests = line.onset_quarters[1:] - line.end_quarters[:-1]
    return float(np.sum((rests > 1e-6) & (rests < 0.25 - 1e-6)) / len(line))


def _as_played(file: Path) -> Score:
    """The top line of the first track, with the file's own times."""
    events = read_events(file.read_bytes(), COMMAND_LIMITS)
    ons, ends = pitched_notes(events)
    onset, end = np.array([events.tick[ons], ends]) / events.ticks_per_quarter
    score = Score(onset, end - onset, events.number[ons].astype(int), events.track[ons])
    return score.select(top_notes(score, np.flatnonzero(score.part == score.part.min())))


def _slivers() -> Figure:
    rows = []
    for name, folder in _PLAYED_SETS.items():
        files = sorted((data_folder() / folder).glob("*.mid"))[1::3]
        ours = np.array([_sliver_share(melody(read_score(file))) for file in files])
        played = [_sliver_share(_as_played(file)) for file in files]
        rows += [
            Row(name, round(100 * ours.mean(), 2)),
            Row(f"{name}: the worst piece", round(100 * ours.max(), 1)),
            Row(f"{name}: as played", round(100 * float(np.mean(played)), 1), "control"),
        ]
    return Figure(
        "Played MIDI: notes followed by a rest shorter than a sixteenth",
        "% of melody notes",
        rows,
        "The mean over every third file of each set.",
        "The control is the first track's top line, with the file's own times. Closing such rests "
        "is a rule of the reader, so this shows that the rule holds, not that the rhythm is right.",
    )


def run() -> list[Figure]:
    return [_files_read(), _slivers(), _against_music21(), _abc_against_abc2midi()]


if __name__ == "__main__":
    for name, comparison in comparisons().items():
        if comparison.stage != SAME:
            print(comparison.stage, name, sep="\t")
