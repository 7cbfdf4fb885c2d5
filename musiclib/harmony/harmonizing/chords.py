"""Chords relative to a key, and the names by which a user pins them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.numerals import QUALITIES, TonalChord, chord_in_key, printed, spelled_root
from musiclib.score.theory import Key

KINDS = (
    *("major", "minor", "diminished", "augmented", "dominant seventh", "minor seventh"),
    *("major seventh", "half-diminished seventh", "diminished seventh"),
)
ROOT, THIRD, FIFTH, SEVENTH, OUTSIDE = range(5)  # what a note is to a chord


class Chord(NamedTuple):
    """A root in semitones above the tonic, an index into ``KINDS``, and an inversion from 0."""

    degree: int
    kind: int
    inversion: int

    @property
    def degrees(self) -> list[int]:
        """The root, third, fifth and any seventh, in semitones above the tonic."""
        return [(self.degree + 7 * each) % 12 for each in QUALITIES[KINDS[self.kind]].fifths]

    @property
    def is_six_four(self) -> bool:
        """Whether it is a triad with its fifth in the bass."""
        return self.inversion == 2 and len(self.degrees) == 3

    def spelled(self, key: Key) -> list[int]:
        """The root, third, fifth and any seventh, in fifths above C."""
        root = spelled_root((key.tonic + self.degree) % 12, KINDS[self.kind], key)
        return [root + each for each in QUALITIES[KINDS[self.kind]].fifths]

    def named(self, key: Key, following: "Chord | None" = None) -> TonalChord:
        """Its names. The next chord on another root decides whether it is a secondary dominant."""
        after = following and ((key.tonic + following.degree) % 12, KINDS[following.kind])
        is_tonic = not self.degree and KINDS[self.kind] == key.mode
        if self.is_six_four and is_tonic and following and following.degree == 7:
            return chord_in_key((key.tonic + 7) % 12, "cadential six-four", key)
        root = (key.tonic + self.degree) % 12
        return chord_in_key(root, KINDS[self.kind], key, inversion=self.inversion, following=after)


class ChordTable:
    """Some chords as columns, each of shape (chords,) but for ``role``.

    Attributes
    ----------
    role : ndarray of int, shape (chords, 12)
        What each degree is to each chord: ``ROOT``, ``THIRD`` and so on, or ``OUTSIDE``.
    is_stable : ndarray of bool
        Whether it is a major or minor triad in root position.
    """

    def __init__(self, chords: Sequence[Chord]) -> None:
        self.chords = tuple(chords)
        self.degree, self.kind, self.inversion = np.array(chords).T
        self.bass = np.array([each.degrees[each.inversion] for each in chords])
        self.is_six_four = np.array([each.is_six_four for each in chords])
        self.is_stable = (self.kind <= KINDS.index("minor")) & (self.inversion == 0)
        self.role = np.full((len(chords), 12), OUTSIDE)
        for row, each in zip(self.role, chords, strict=True):
            row[each.degrees] = range(len(each.degrees))

    def __len__(self) -> int:
        return len(self.chords)


def every_chord() -> list[Chord]:
    """Each kind of chord on each degree, in each inversion."""
    in_root_position = (
        Chord(degree, kind, 0) for kind in range(len(KINDS)) for degree in range(12)
    )
    return [
        chord._replace(inversion=inversion)
        for chord in in_root_position
        for inversion in range(len(chord.degrees))
    ]


def parse_pin(text: str, key: Key) -> Chord:
    """Read a Roman numeral or a chord symbol.

    Parameters
    ----------
    text : str
        Such as ``"ii6"``, ``"V7/V"``, ``"Am"`` or ``"G7/B"``.
    key : Key

    Returns
    -------
    Chord

    Examples
    --------
    >>> parse_pin("V6", Key()) == parse_pin("G/B", Key())
    True
    """
    if chord := _chords_by_name(key).get(text.strip()):
        return chord
    raise MusiclibError(f"“{text}” is not a chord in {key}; write one like V7, ii6, Am or G/B.")


@cache
def _chords_by_name(key: Key) -> dict[str, Chord]:
    names: dict[str, Chord] = {}
    for chord in every_chord():
        # Each may be named as it stands, or as the dominant or leading-tone chord of another.
        targets = [Chord((chord.degree + up) % 12, kind, 0) for up in (5, 1, 7) for kind in (0, 1)]
        for following in (None, *targets):
            named = chord.named(key, following)
            for name in (named.numeral, named.symbol):
                names.setdefault(name, chord)
                names.setdefault(printed(name), chord)
    return names
