"""Scores with their analysts' labels: the DCML piano corpora, and music21's chorale analyses."""

import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from musiclib.corpus.builtin import corpus_folder
from musiclib.harmony.numerals import QUALITIES
from musiclib.harmony.slices import HOLDS, beat_edges_quarters, beat_slices, slice_of
from musiclib.limits import COMMAND_LIMITS
from musiclib.score.io.archive import score_members
from musiclib.score.io.musicxml.reader import read_musicxml
from musiclib.score.io.perform import perform
from musiclib.score.io.sheet import Sheet, Staff
from musiclib.score.model import Floats, Ints, Score
from training.analysis.dcml import UNKNOWN, Label, chord_label, parse_labels
from training.outside_data import data_folder, read_table

# The share of beats in which the labelled root must sound. Below it, the labels are for another
# edition of the piece, or in another key.
_LEAST_IN_PIANO_MUSIC, _LEAST_IN_CHORALES = 0.6, 0.9
_SLACK_QUARTERS = 0.01

Place = tuple[int, float]  # a written bar's index, and quarters into it


@dataclass(frozen=True, eq=False)
class Piece:
    """A score, and its labels, of shape (labels, 4), each in force from a time as played."""

    name: str
    composer: str
    score: Score
    label_quarters: Floats
    labels: Ints

    def labels_by_beat(self, score: Score) -> Ints:
        """The ``Label`` at the start of each beat of this piece or a view of it, as (beats, 4)."""
        starts = beat_edges_quarters(score)[:-1] + _SLACK_QUARTERS
        labels = np.vstack([Label(), self.labels])[np.searchsorted(self.label_quarters, starts)]
        labels[beat_slices(score) == 0, 1:] = UNKNOWN
        return labels


@cache
def labelled_pieces() -> tuple[Piece, ...]:
    """Every piece whose labels fit its notes."""
    return (
        *(each for each in _piano_pieces() if _roots_sounding(each) >= _LEAST_IN_PIANO_MUSIC),
        *(each for each in _chorales() if _roots_sounding(each) >= _LEAST_IN_CHORALES),
    )


def _roots_sounding(piece: Piece) -> float:
    root = piece.labels_by_beat(piece.score)[:, 1]
    is_sounding = HOLDS[beat_slices(piece.score), root] & (root != UNKNOWN)
    return float(is_sounding.mean())


def _piano_pieces() -> Iterator[Piece]:
    folder = data_folder() / "scores" / "piano"
    for row in read_table(folder / "manifest.csv"):
        if row["file"].startswith("dcml/") and int(row["harmony_tags"] or 0):
            yield dcml_piece(_musicxml(folder / row["file"]), row["file"], row["composer"])


def _musicxml(file: Path) -> bytes:
    with next(score_members(file.read_bytes(), (".xml", ".musicxml"))).open() as member:
        return member.read()


def dcml_piece(musicxml: bytes, name: str, composer: str) -> Piece:
    """A score with the labels in its ``<harmony>`` elements."""
    marks = sorted(_harmony_marks(etree.fromstring(musicxml)), key=lambda mark: mark[0])
    labels = list(parse_labels(text for _, text in marks))
    sheet = read_musicxml(io.BytesIO(musicxml), COMMAND_LIMITS)
    return Piece(name, composer, *_as_played(sheet, [place for place, _ in marks], labels))


def _harmony_marks(root: Any) -> Iterator[tuple[Place, str]]:
    for part in root.iter("part"):
        divisions = 1.0
        for bar, measure in enumerate(part.iter("measure")):
            divisions = float(measure.findtext("attributes/divisions") or divisions)
            if measure.find("harmony") is None:
                continue
            time = 0.0
            for element in measure.iter("harmony", "note", "forward", "backup"):
                if element.tag == "harmony":
                    offset = float(element.findtext("offset") or 0)
                    text = element.findtext("function") or element.find("kind").get("text", "")
                    yield (bar, (time + offset) / divisions), text
                elif element.find("chord") is None:
                    direction = -1 if element.tag == "backup" else 1
                    time += direction * float(element.findtext("duration") or 0)


def _as_played(
    sheet: Sheet, places: Sequence[Place], labels: Sequence[Label]
) -> tuple[Score, Floats, Ints]:
    """The score, and the times and labels as they are played, with repeats unfolded.

    The labels ride through the repeats as notes on a staff of their own, numbered by velocity.
    """
    score = perform(sheet, COMMAND_LIMITS)
    sheet.staves.append(Staff("Labels", instrument=len(sheet.staves)))
    for number, (bar, quarters) in enumerate(places, 1):
        sheet.notes.add(
            bar=bar,
            onset_quarters=quarters,
            duration_quarters=_SLACK_QUARTERS,
            pitch=0,
            staff=len(sheet.staves) - 1,
            spelling=0,
            tie=0,
            velocity=number,
        )
    both = perform(sheet, COMMAND_LIMITS)
    is_label = both.part == len(score.part_names)
    played = np.array(labels, np.int64).reshape(-1, 4)[both.velocity[is_label] - 1]
    return score, both.onset_quarters[is_label], played


def _chorales() -> Iterator[Piece]:
    from music21 import converter, corpus

    numbers = corpus.chorales.ChoraleListRKBWV().byRiemenschneider
    for file in sorted(corpus_folder().glob("bach/choraleAnalyses/*.rntxt")):
        name = f"bach/bwv{numbers[int(file.stem[-3:])]['bwv']}.mxl"
        if not (corpus_folder() / name).exists():
            continue
        sheet = read_musicxml(io.BytesIO(_musicxml(corpus_folder() / name)), COMMAND_LIMITS)
        starts = [0.0, *accumulate(bar.filled_quarters for bar in sheet.bars[:-1])]
        with warnings.catch_warnings(action="ignore"):
            analysis = converter.parseData(file.read_text(encoding="utf-8"), format="romantext")
        numerals = list(analysis.flatten().getElementsByClass("RomanNumeral"))
        times = [float(each.offset - numerals[0].offset) for each in numerals]
        bars = (np.searchsorted(starts, times, side="right") - 1).tolist()
        places = [(bar, time - starts[bar]) for bar, time in zip(bars, times, strict=True)]
        labels = list(map(_music21_label, numerals))
        yield Piece(name, "Bach", *_as_played(sheet, places, labels))


def _music21_label(numeral: Any) -> Label:
    key = numeral.key.tonic.pitchClass + 12 * (numeral.key.mode == "minor")
    root = numeral.root().pitchClass
    if numeral.figure.replace("/", "") in ("I64", "i64"):
        return chord_label(key, root + 7, "cadential six-four", 0)
    for name, quality in QUALITIES.items():
        if slice_of(root + 7 * each for each in quality.fifths) == slice_of(numeral.pitchClasses):
            return chord_label(key, root, name, numeral.inversion())
    return Label(key)
