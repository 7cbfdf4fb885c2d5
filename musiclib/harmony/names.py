"""Slices as a musician names them: ``Am``, ``G7``, ``C+D`` for C major with a D added."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from musiclib.errors import MusiclibError
from musiclib.harmony.slices import SILENCE, SIZES, pitch_classes, slice_of, transposed
from musiclib.score.model import Ints
from musiclib.score.theory import PITCH_CLASS_NAMES, Key, Mode

FIFTHS = np.arange(12) * 7 % 12  # pitch classes round the circle of fifths, from C

# Suffix, quality and semitones above the root. Where two fit a slice, the earlier names it.
_CHORD_TYPES = (
    ("7", "dominant seventh", (0, 4, 7, 10)),
    ("m7", "minor seventh", (0, 3, 7, 10)),
    ("maj7", "major seventh", (0, 4, 7, 11)),
    ("m7b5", "half-diminished seventh", (0, 3, 6, 10)),
    ("dim7", "diminished seventh", (0, 3, 6, 9)),
    ("", "major", (0, 4, 7)),
    ("m", "minor", (0, 3, 7)),
    ("dim", "diminished", (0, 3, 6)),
    ("aug", "augmented", (0, 4, 8)),
    ("sus4", "suspended", (0, 5, 7)),
)
_INTERVALS = {quality: intervals for _, quality, intervals in _CHORD_TYPES}
_MOST_ADDED_NOTES = 2
_NOTE = r"[A-G][#♯b♭]?"


@dataclass(frozen=True)
class Chord:
    """A slice's name, its root's pitch class and its quality, which is "other" if not exact."""

    name: str
    root: int
    quality: str


def triad(root: ArrayLike, mode: Mode) -> Ints:
    """The major or minor triad on each of these pitch classes."""
    return transposed(slice_of(_INTERVALS[mode]), root)


@cache
def exact_chords() -> dict[int, Chord]:
    """Every slice that is exactly a triad, a seventh or a suspended fourth."""
    chords: dict[int, Chord] = {}
    for suffix, quality, intervals in _CHORD_TYPES:
        for root, root_name in enumerate(PITCH_CLASS_NAMES):
            slice_ = slice_of(root + step for step in intervals)
            chords.setdefault(slice_, Chord(root_name + suffix, root, quality))
    return chords


def note_names(slice_: int) -> str:
    """A slice's notes: ``C E G``."""
    return " ".join(PITCH_CLASS_NAMES[each] for each in pitch_classes(slice_))


@cache  # bounded: there are 4,096 slices
def chord(slice_: int) -> Chord:
    """The chord that a slice is, or holds with a note or two added, or else its notes."""
    if slice_ == SILENCE:
        return Chord("rest", 0, "other")
    if slice_ in exact_chords():
        return exact_chords()[slice_]
    for inner, known in exact_chords().items():
        added = slice_ & ~inner
        if slice_ & inner == inner and SIZES[added] <= _MOST_ADDED_NOTES:
            return Chord("+".join([known.name, *note_names(added).split()]), known.root, "other")
    return Chord(f"({note_names(slice_)})", pitch_classes(slice_)[0], "other")


def chord_name(slice_: int) -> str:
    """A slice's name. One that holds no chord is its notes in brackets: ``(C G)``."""
    return chord(int(slice_)).name


def parse_chord(text: str) -> int:
    """The slice written as a chord (``F#m``, ``G7``, ``C+D``), notes (``C E G``) or ``0.4.7``."""
    text = text.strip()
    if re.fullmatch(r"(1[01]|\d)(\.(1[01]|\d))*", text):
        return slice_of(map(int, text.split(".")))
    if re.fullmatch(rf"\({_NOTE}( {_NOTE})*\)|{_NOTE}( +{_NOTE})+", text):
        return slice_of(Key.parse(note).tonic for note in text.strip("()").split())
    for suffix, _, intervals in _CHORD_TYPES:
        if match := re.fullmatch(rf"({_NOTE}){suffix}((?:\+{_NOTE})*)", text):
            root, *added = (Key.parse(note).tonic for note in (match[1] + match[2]).split("+"))
            return slice_of([*(root + step for step in intervals), *added])
    raise MusiclibError(f"“{text}” is not a chord; write one like F#m, G7, C E G or 0.4.7.")
