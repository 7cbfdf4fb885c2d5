"""A piece as the models hear it: one entry for each column of its song image."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from musiclib.score.image.columns import REST, melody_columns
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.score.theory import Key

TICKS_PER_QUARTER = 48
LONGEST_TICKS = 1023  # longer columns are counted as this long


def to_ticks(quarters: ArrayLike) -> Ints:
    """Times in whole ticks."""
    return np.rint(np.multiply(quarters, TICKS_PER_QUARTER)).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Line:
    """Columns in time. ``sound`` is a pitch, a chord's number or ``REST``; times are in ticks.

    ``position`` counts from the start of the bar, and ``bar`` from the first full bar.
    """

    sound: Ints
    onset: Ints
    length: Ints
    position: Ints
    bar: Ints
    bar_length: Ints
    beat_length: Ints
    key: Key

    @classmethod
    def of(cls, score: Score, sound: Ints, duration_quarters: Floats) -> Self:
        """The line of a score's columns, from its first note on."""
        onsets = np.cumsum(duration_quarters) - duration_quarters + EPSILON_QUARTERS
        bar_starts = score.bar_starts_quarters()
        bar = np.maximum(bar_starts.searchsorted(onsets) - 1, 0)
        downbeats = [each.downbeat_quarters for each in score.bar_runs]
        run = np.maximum(np.searchsorted(downbeats, onsets) - 1, 0)
        position = to_ticks(onsets - bar_starts[bar])
        first = int(np.argmax(sound != REST))
        return cls(
            sound,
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
        """The line of a score that plays one note at a time."""
        columns = melody_columns(tune)
        return cls.of(tune, columns.pitch, columns.duration_quarters)

    def __len__(self) -> int:
        return len(self.sound)

    def __getitem__(self, columns: slice | NDArray[np.bool_]) -> Self:
        return type(self)(
            self.sound[columns],
            self.onset[columns],
            self.length[columns],
            self.position[columns],
            self.bar[columns],
            self.bar_length[columns],
            self.beat_length[columns],
            self.key,
        )

    def without_rests(self) -> Self:
        """Only the columns that sound."""
        return self[self.sound != REST]

    def without_pickup(self) -> Self:
        """From the first note on a downbeat, if one comes in the first full bar."""
        starts = (self.bar == 0) & (self.position == 0) & (self.sound != REST)
        return self[int(np.argmax(starts)) :]
