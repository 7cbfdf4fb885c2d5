"""What other programs find in a score, in a form that can be compared with ours note for note."""

import json
import subprocess
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import pretty_midi

from musiclib.files import cache_folder, replace_file


@dataclass(frozen=True)
class Reading:
    """A score at each stage from the page to the performance."""

    written: list  # (bar, quarters into it, duration, pitch), before ties are merged
    bar_order: list[int] | None  # None if the repeats could not be unfolded
    played: list  # (onset, duration, pitch)
    played_by_marks: list  # the same, with ties merged by their marks rather than by ``stripTies``


def rounded(notes: Iterable[Iterable[float]]) -> Counter:
    """Notes as a multiset, to a thousandth of a quarter."""
    return Counter(tuple(round(float(each) + 1e-7, 3) for each in note) for note in notes)


def music21_notes(stream: Any) -> Iterator[tuple[float, float, int]]:
    """The pitched notes of a music21 stream, without grace notes or chord symbols."""
    for each in _sounding(stream):
        for pitch in each.pitches:
            yield float(each.offset), float(each.quarterLength), pitch.midi


def _sounding(stream: Any) -> list:
    found = stream.flatten().getElementsByClass(["Note", "Chord"])
    return [each for each in found if each.quarterLength and "Harmony" not in each.classes]


def music21_reading(path: Path) -> Reading | None:
    """What music21 reads in a file, or None if it fails. It is slow, so the answer is cached."""
    import music21

    digest = sha256(music21.__version__.encode() + path.read_bytes()).hexdigest()
    entry = cache_folder("music21") / digest
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with warnings.catch_warnings(action="ignore"):
            try:
                reading = asdict(_read(music21.converter.parse(path, forceSource=True)))
            except Exception:  # it raises errors of many kinds
                reading = None
        replace_file(entry, json.dumps(reading).encode())
    fields = json.loads(entry.read_bytes())
    return fields and Reading(**fields)


def _read(score: Any) -> Reading:
    from music21 import Music21Exception

    score.toSoundingPitch(inPlace=True)
    written = []
    for part in score.parts:
        for index, bar in enumerate(part.getElementsByClass("Measure")):
            bar.editorial.index = index
            written += [(index, *note) for note in music21_notes(bar)]
    can_unfold = True
    if score.recurse().getElementsByClass("RepeatMark"):
        try:
            score = score.expandRepeats()
        except Music21Exception:
            can_unfold = False
    order = [bar.editorial.index for bar in score.parts[0].getElementsByClass("Measure")]
    by_marks = _merged_by_marks(score)
    played: list = []
    for part in score.parts:
        part.stripTies(inPlace=True)
        played += music21_notes(part)
    return Reading(written, order if can_unfold else None, played, by_marks)


def _merged_by_marks(score: Any) -> list:
    """Join each note marked as a tie's end to a tied note of its pitch that ends as it starts."""
    merged = []
    tied_until: dict[tuple[float, int], list] = defaultdict(list)
    for each in _sounding(score):
        onset, length = float(each.offset), float(each.quarterLength)
        for note in each.notes if each.isChord else [each]:
            mark, pitch = note.tie.type if note.tie else "", note.pitch.midi
            waiting = tied_until[round(onset, 3), pitch]
            if waiting and mark in ("stop", "continue"):
                row = waiting.pop(0)
                row[1] += length
            else:
                merged.append(row := [onset, length, pitch])
            if mark in ("start", "continue"):
                tied_until[round(onset + length, 3), pitch].append(row)
    return merged


def abc2midi_notes(tune: str) -> list[tuple[float, int]]:
    """The (onset, pitch) rows that abc2midi plays, without grace notes or accompaniment."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "tune.abc"), Path(folder, "tune.mid")
        source.write_text(tune, "utf-8")
        options = ["-NGRA", "-NGUI", "-NFER", "-silent", "-o", str(target)]
        subprocess.run(["abc2midi", str(source), *options], capture_output=True, check=False)
        with warnings.catch_warnings(action="ignore"):
            midi = pretty_midi.PrettyMIDI(str(target))
    notes = [note for instrument in midi.instruments for note in instrument.notes]
    return [(midi.time_to_tick(note.start) / midi.resolution, note.pitch) for note in notes]
