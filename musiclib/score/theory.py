"""Keys, meters and the names of pitches. Pitches are MIDI numbers; 60 is middle C."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal, Self

from musiclib.errors import MusiclibError

Mode = Literal["major", "minor"]

MIDDLE_C = 60
PITCH_CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
LETTER_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_NOTE_VALUES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
NOTE_VALUE_QUARTERS = {name: 32 / 2**rank for rank, name in enumerate(_NOTE_VALUES.split())}
_ACCIDENTAL_FIFTHS = {"": 0, "#": 7, "♯": 7, "b": -7, "♭": -7, "-": -7}
LETTERS_BY_FIFTHS = "FCGDAEB"
LETTER_FIFTHS = {letter: index - 1 for index, letter in enumerate(LETTERS_BY_FIFTHS)}
# How many fifths each mode's tonic lies above that of the major key with its signature.
MODE_FIFTHS = {"major": 0, "minor": 3, "lydian": -1, "mixolydian": 1, "dorian": 2}
MODE_FIFTHS |= {"phrygian": 4, "locrian": 5, "ionian": 0, "aeolian": 3}
_MINOR_TONIC_FIFTHS = MODE_FIFTHS["minor"]
_FINEST_DIVISION = 20_160  # of a quarter note


def pitch_name(pitch: int) -> str:
    """A pitch's name with its octave: 61 is ``C#4``."""
    return f"{PITCH_CLASS_NAMES[pitch % 12]}{pitch // 12 - 1}"


def spell(fifths_from_c: int) -> str:
    """The note name this many fifths above C: 6 is ``F#`` and -6 is ``Gb``."""
    sharps, letter = divmod(fifths_from_c + 1, 7)
    return LETTERS_BY_FIFTHS[letter] + "#" * sharps + "b" * -sharps


def fifths_in(semitones: int) -> int:
    """The interval's usual place on the line of fifths, from -6 to 5."""
    return (7 * semitones + 6) % 12 - 6


def mode_named(text: str) -> str:
    """The mode with the same first three letters, as ABC and kern shorten it; else ``""``."""
    return next((mode for mode in MODE_FIFTHS if mode[:3] == text.strip()[:3].lower()), "")


def signature_alterations(sharps: int) -> dict[str, int]:
    """The semitones that a key signature adds to each letter."""
    return {letter: (sharps - i + 6) // 7 for i, letter in enumerate(LETTERS_BY_FIFTHS)}


@lru_cache(maxsize=4096)
def as_fraction(quarters: float) -> Fraction:
    """The fraction that a time stands for: 0.333… is 1/3."""
    return Fraction(quarters).limit_denominator(_FINEST_DIVISION)


@dataclass(frozen=True)
class Key:
    """A key, by the sharps in its signature (flats are negative) and its mode."""

    sharps: int = 0
    mode: Mode = "major"

    @classmethod
    def on(cls, tonic: int, mode: Mode, *, near_sharps: int = 0) -> Self:
        """The key on a pitch class, spelled with the signature nearest to ``near_sharps``."""
        sharps = (tonic * 7 - _MINOR_TONIC_FIFTHS * (mode == "minor")) % 12
        spellings = [each for each in (sharps - 12, sharps) if abs(each) <= 7]
        return cls(min(spellings, key=lambda each: abs(each - near_sharps)), mode)

    @classmethod
    def parse(cls, text: "str | Key") -> "Key":
        """The key named like ``F# minor``, ``Bb`` or ``Am``. A ``Key`` is returned as it is.

        >>> Key.parse("f# min")
        Key(sharps=3, mode='minor')
        """
        if isinstance(text, Key):
            return text
        match = re.fullmatch(r"([A-G])([#♯b♭-]?)\s*(major|maj|minor|min|m|)", text.strip(), re.I)
        if not match:
            raise MusiclibError(f"“{text}” is not a key; write one like G major or F# minor.")
        letter, accidental, suffix = match.groups()
        mode: Mode = "minor" if suffix == "m" or suffix.lower().startswith("min") else "major"
        fifths = LETTERS_BY_FIFTHS.index(letter.upper()) - 1
        fifths += _ACCIDENTAL_FIFTHS[accidental.lower()]
        sharps = fifths - _MINOR_TONIC_FIFTHS * (mode == "minor")
        return cls.on(fifths * 7 % 12, mode, near_sharps=sharps)

    @classmethod
    def of_signature(cls, sharps: int, mode: str) -> Self:
        """The key on the tonic of one of ``MODE_FIFTHS``, major or minor by that mode's third."""
        by_third: Mode = "minor" if MODE_FIFTHS[mode] > 1 else "major"
        return cls.on((sharps + MODE_FIFTHS[mode]) * 7 % 12, by_third, near_sharps=sharps)

    @property
    def tonic_fifths(self) -> int:
        """How many fifths the tonic lies above C."""
        return self.sharps + _MINOR_TONIC_FIFTHS * (self.mode == "minor")

    @property
    def tonic(self) -> int:
        """The tonic's pitch class."""
        return self.tonic_fifths * 7 % 12

    @property
    def semitones_to_c(self) -> int:
        """The shortest move, -6 to 5, that gives C major or A minor."""
        return (6 - self.sharps * 7) % 12 - 6

    def __str__(self) -> str:
        return f"{spell(self.tonic_fifths)} {self.mode}"


ALL_KEYS = tuple(Key(sharps, "major") for sharps in range(-7, 8)) + tuple(
    Key(sharps, "minor") for sharps in range(-7, 8)
)


@dataclass(frozen=True)
class Meter:
    """A time signature."""

    numerator: int = 4
    denominator: int = 4

    @classmethod
    def parse(cls, text: "str | Meter") -> "Meter":
        """The meter written like ``3/4``. A ``Meter`` is returned as it is.

        >>> Meter.parse("6/8").beat_quarters
        1.5
        """
        if isinstance(text, Meter):
            return text
        match = re.fullmatch(r"([1-9]\d?)\s*/\s*(1|2|4|8|16|32|64)", text.strip())
        if not match:
            raise MusiclibError(f"“{text}” is not a meter; write one like 3/4 or 6/8.")
        return cls(int(match[1]), int(match[2]))

    @classmethod
    def if_playable(cls, numerator: int, denominator: int) -> Self | None:
        """The meter that a file states, unless it is nonsense such as 0/0."""
        return (
            cls(numerator, denominator) if 0 < numerator < 256 and 0 < denominator <= 64 else None
        )

    @property
    def bar_quarters(self) -> float:
        """The length of a full bar."""
        return 4 * self.numerator / self.denominator

    @property
    def is_compound(self) -> bool:
        """Whether the beats divide in three, as in 6/8."""
        return self.numerator % 3 == 0 and self.numerator > 3

    @property
    def beat_quarters(self) -> float:
        """The length of a beat, which is dotted in compound meters."""
        return 4 / self.denominator * (3 if self.is_compound else 1)

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"
