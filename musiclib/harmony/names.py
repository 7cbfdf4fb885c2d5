"""Slices as a musician names them: ``Am``, ``G7``, ``C+D`` for C major with a D added."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from musiclib.errors import MusiclibError
from musiclib.harmony.slices import SILENCE, SIZES, SLICE_COUNT, pitch_classes, slice_of, transposed
from musiclib.score.model import Ints
from musiclib.score.theory import Key, Mode, spell

FIFTHS = np.arange(12) * 7 % 12  # pitch classes round the circle of fifths, from C

# Suffix, quality, and each note in fifths above the root, which also spells it. Where two types
# fit a slice, the earlier names it.
_CHORD_TYPES = (
    ("7", "dominant seventh", (0, 4, 1, -2)),
    ("m7", "minor seventh", (0, -3, 1, -2)),
    ("maj7", "major seventh", (0, 4, 1, 5)),
    ("m7b5", "half-diminished seventh", (0, -3, -6, -2)),
    ("dim7", "diminished seventh", (0, -3, -6, -9)),
    ("", "major", (0, 4, 1)),
    ("m", "minor", (0, -3, 1)),
    ("dim", "diminished", (0, -3, -6)),
    ("aug", "augmented", (0, 4, 8)),
    ("sus4", "suspended", (0, -1, 1)),
)
_ON_C = {quality: slice_of(7 * np.array(steps)) for _, quality, steps in _CHORD_TYPES}
_MIDDLE_FIFTHS = 2  # D, the middle of the white keys
_MOST_ADDED_NOTES = 2
_NOTE = r"[A-G][#♯b♭]?"


@dataclass(frozen=True)
class Chord:
    """A slice's name, its quality ("other" if not exact), and its notes in fifths above C."""

    name: str
    quality: str
    fifths: tuple[int, ...]

    @property
    def root(self) -> int:
        """The pitch class of the first note."""
        return self.fifths[0] * 7 % 12

    @property
    def notes(self) -> str:
        """The notes by name: ``E G# B``."""
        return " ".join(map(spell, self.fifths))


def triad(root: ArrayLike, mode: Mode) -> Ints:
    """Build the major or minor triad on each root.

    Parameters
    ----------
    root : int or array of int
        Pitch classes.
    mode : {"major", "minor"}

    Returns
    -------
    ndarray of int
        Slices, in the shape of ``root``.

    Examples
    --------
    >>> chord_name(triad(9, "minor"))
    'Am'
    """
    return transposed(_ON_C[mode], root)


@cache
def exact_chords() -> dict[int, Chord]:
    """List every slice that is exactly a triad, a seventh or a suspended fourth.

    Returns
    -------
    dict of int to Chord
    """
    chords: dict[int, Chord] = {}
    for suffix, quality, steps in _CHORD_TYPES:
        spellings = np.add.outer(np.arange(-7, 13), steps)
        plainest_first = np.argsort(abs(spellings.mean(axis=1) - _MIDDLE_FIFTHS), kind="stable")
        for fifths in spellings[plainest_first]:
            named = Chord(spell(fifths[0]) + suffix, quality, tuple(fifths.tolist()))
            chords.setdefault(slice_of(7 * fifths), named)
    return chords


@cache  # bounded: there are 4,096 slices
def chord(slice_: int) -> Chord:
    """Identify the chord in a slice.

    Parameters
    ----------
    slice_ : int

    Returns
    -------
    Chord
        The chord that the slice is, or holds with one or two notes added, or else just its notes.

    Examples
    --------
    >>> chord(145).notes
    'C E G'
    """
    if slice_ == SILENCE:
        return Chord("rest", "other", ())
    if slice_ in exact_chords():
        return exact_chords()[slice_]
    for inner, known in exact_chords().items():
        if slice_ & inner == inner and SIZES[slice_ ^ inner] <= _MOST_ADDED_NOTES:
            added = _spelled(slice_ ^ inner, around=round(np.mean(known.fifths)))
            return Chord("+".join([known.name, *map(spell, added)]), "other", known.fifths + added)
    centres = sorted(range(6), key=lambda centre: abs(centre - _MIDDLE_FIFTHS))
    fifths = min((_spelled(slice_, around=centre) for centre in centres), key=np.ptp)
    return Chord(f"({' '.join(map(spell, fifths))})", "other", fifths)


def _spelled(slice_: int, *, around: int) -> tuple[int, ...]:
    """Each note's nearest place to ``around`` on the line of fifths, from Fb to B#."""
    lowest = min(max(around - 6, -8), 1)
    return tuple((7 * each - lowest) % 12 + lowest for each in pitch_classes(slice_))


def chord_name(slice_: int | str) -> str:
    """Name a slice.

    Parameters
    ----------
    slice_ : int or str
        A slice, or any text that ``parse_chord`` reads.

    Returns
    -------
    str
        A slice that holds no chord is named by its notes in brackets, and silence is ``rest``.

    Examples
    --------
    >>> chord_name(145), chord_name("G B D F"), chord_name("C G")
    ('C', 'G7', '(C G)')
    """
    return chord(parse_chord(slice_)).name


def parse_chord(text: str | int) -> int:
    """Read a chord as a slice.

    Parameters
    ----------
    text : str or int
        A name (``F#m``, ``G7``, ``C+D``), notes (``C E G``), a word (``0.4.7``), or a slice.

    Returns
    -------
    int

    Examples
    --------
    >>> parse_chord("C"), parse_chord("0.4.7")
    (145, 145)
    """
    if not isinstance(text, str):
        if not 0 <= text < SLICE_COUNT:
            raise MusiclibError(f"{text} is not a slice; slices run from 0 to {SLICE_COUNT - 1}.")
        return int(text)
    text = text.strip()
    if re.fullmatch(r"(1[01]|\d)(\.(1[01]|\d))*", text):
        return slice_of(map(int, text.split(".")))
    if re.fullmatch(rf"\({_NOTE}( {_NOTE})*\)|{_NOTE}( +{_NOTE})+", text):
        return slice_of(Key.parse(note).tonic for note in text.strip("()").split())
    for suffix, quality, _ in _CHORD_TYPES:
        if match := re.fullmatch(rf"({_NOTE}){suffix}((?:\+{_NOTE})*)", text):
            root, *added = (Key.parse(note).tonic for note in (match[1] + match[2]).split("+"))
            return int(transposed(_ON_C[quality], root)) | slice_of(added)
    raise MusiclibError(f"“{text}” is not a chord; write one like F#m, G7, C E G or 0.4.7.")
