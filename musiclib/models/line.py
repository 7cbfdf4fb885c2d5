"""A piece as the models see it: a sequence of events, one for each column of its song image."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from musiclib.score.image.columns import REST, melody_columns
from musiclib.score.melody.rests import without_long_rests
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.score.theory import Key

TICKS_PER_QUARTER = 48
LONGEST_TICKS = 1023  # longer events are counted as this long
PITCHES = 128
MIDDLE_PITCH = 69  # melodies that are moved to C also move by octaves to lie around this

# The ``rhythm_codes`` of notes and rests from a 64th to a breve: plain, dotted, tied and triplet.
_COMMON_TICKS = (3, 4, 6, 8, 9, 12, 16, 18, 24, 32, 36, 48, 60, 72, 96, 120, 144, 192, 288, 384)
COMMON_RHYTHMS = np.array([2 * ticks + is_rest for ticks in _COMMON_TICKS for is_rest in (0, 1)])


def to_ticks(quarters: ArrayLike) -> Ints:
    """Times in whole ticks."""
    return np.rint(np.multiply(quarters, TICKS_PER_QUARTER)).astype(np.int64)


def rhythm_codes(length: Ints, is_rest: NDArray[np.bool_]) -> Ints:
    """One number for a length and whether it is a rest's. ``divmod(code, 2)`` undoes it."""
    return 2 * length + is_rest


def shift_to_c(key: Key, centre: ArrayLike) -> Ints:
    """The semitones that move a melody in ``key`` to C, with its ``centre`` near the middle."""
    octaves = np.rint((MIDDLE_PITCH - np.asarray(centre) - key.semitones_to_c) / 12)
    return key.semitones_to_c + 12 * octaves.astype(np.int64)


@dataclass(frozen=True, eq=False)
class Line:
    """A sequence of events. Every array has one entry an event, and times are in ticks.

    Attributes
    ----------
    symbol : ndarray of int
        A pitch, a chord's number, or ``REST``.
    onset, length : ndarray of int
    position : ndarray of int
        The time since the start of the bar.
    bar : ndarray of int
        Counted from 0 at the first full bar.
    bar_length, beat_length : ndarray of int
    key : Key
    """

    symbol: Ints
    onset: Ints
    length: Ints
    position: Ints
    bar: Ints
    bar_length: Ints
    beat_length: Ints
    key: Key

    @classmethod
    def of(cls, score: Score, symbol: Ints, duration_quarters: Floats) -> Self:
        """The line of a score's columns, from its first note on."""
        onsets = np.cumsum(duration_quarters) - duration_quarters + EPSILON_QUARTERS
        bar_starts = score.bar_starts_quarters()
        bar = np.maximum(bar_starts.searchsorted(onsets) - 1, 0)
        downbeats = [each.downbeat_quarters for each in score.bar_runs]
        run = np.maximum(np.searchsorted(downbeats, onsets) - 1, 0)
        position = to_ticks(onsets - bar_starts[bar])
        first = int(np.argmax(symbol != REST))
        return cls(
            symbol,
            to_ticks(onsets),
            np.minimum(to_ticks(duration_quarters), LONGEST_TICKS),
            position,
            bar - bar[first] - (position[first] > 0),
            np.maximum(to_ticks([each.meter.bar_quarters for each in score.bar_runs]), 1)[run],
            np.maximum(to_ticks([each.meter.beat_quarters for each in score.bar_runs]), 1)[run],
            score.key,
        )[first:]

    @classmethod
    def of_melody(cls, tune: Score) -> Self:
        """The line of a score that plays one note at a time, without its long rests."""
        tune = without_long_rests(tune)
        columns = melody_columns(tune)
        return cls.of(tune, columns.pitch, columns.duration_quarters)

    def __len__(self) -> int:
        return len(self.symbol)

    def __getitem__(self, events: slice | NDArray[np.bool_]) -> Self:
        return type(self)(
            self.symbol[events],
            self.onset[events],
            self.length[events],
            self.position[events],
            self.bar[events],
            self.bar_length[events],
            self.beat_length[events],
            self.key,
        )

    @property
    def rhythm(self) -> Ints:
        """Each event's ``rhythm_codes``."""
        return rhythm_codes(self.length, self.symbol == REST)

    @property
    def note_symbols(self) -> Ints:
        """The symbols of the events that are not rests."""
        return self.symbol[self.symbol != REST]

    def in_c(self, shift: int) -> Self:
        """A melody moved to C major or A minor, by a ``shift`` that ``shift_to_c`` gave."""
        moved = np.where(self.symbol == REST, REST, np.clip(self.symbol + shift, 0, PITCHES - 1))
        return replace(self, symbol=moved, key=Key(0, self.key.mode))

    def without_rests(self) -> Self:
        """Only the notes."""
        return self[self.symbol != REST]

    def without_pickup(self) -> Self:
        """From the first note on a downbeat, if one comes in the first full bar."""
        starts = (self.bar == 0) & (self.position == 0) & (self.symbol != REST)
        return self[int(np.argmax(starts)) :]


def line_in_c(melody: Line) -> Line:
    """A melody in C major or A minor, in the octave around ``MIDDLE_PITCH``."""
    return melody.in_c(int(shift_to_c(melody.key, np.median(melody.note_symbols))))


def training_line(melody: Line) -> Line:
    """A melody as the models that compose learn it: in C, from its first downbeat."""
    return line_in_c(melody).without_pickup()
