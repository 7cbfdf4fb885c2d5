"""The metrical grid: the bars that a tune must fill. Times are in ticks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from musiclib.models.line import LONGEST_TICKS, Line, to_ticks
from musiclib.score.theory import Key, Meter, Mode


@dataclass(frozen=True)
class Grid:
    """A tune's bars. As in print, a pickup is taken from the last bar.

    Time 0 is the start of the pickup. So bars that are counted from there, as a tune's shape is,
    each hold their own upbeat.
    """

    meter: Meter
    bars: int
    mode: Mode
    pickup: int = 0

    @cached_property
    def bar(self) -> int:
        """The length of a full bar."""
        return int(to_ticks(self.meter.bar_quarters))

    @cached_property
    def beat(self) -> int:
        """The length of a beat."""
        return int(to_ticks(self.meter.beat_quarters))

    @property
    def missing(self) -> int:
        """How much of bar 0 the pickup leaves out."""
        return -self.pickup % self.bar

    @property
    def end(self) -> int:
        """When the tune ends."""
        return self.bars * self.bar

    @property
    def key(self) -> Key:
        """C major or A minor, in which the models work."""
        return Key(0, self.mode)

    def line(self, symbols: Iterable[int], onsets: Iterable[int], end: int) -> Line:
        """Events as the models see them, placed in these bars."""
        edges = np.array([*onsets, end], np.int64)
        onset = edges[:-1]
        bar, position = np.divmod(onset + self.missing, self.bar)
        return Line(
            np.array(symbols, np.int64),
            onset,
            np.minimum(edges[1:] - onset, LONGEST_TICKS),
            position,
            bar - (self.missing > 0),
            np.full(len(onset), self.bar),
            np.full(len(onset), self.beat),
            self.key,
        )


def is_on_grid(position: np.ndarray, beat: int) -> np.ndarray:
    """Whether times in a bar fall on a beat, a 32nd note or a triplet 16th."""
    return (position % beat == 0) | (position % 6 == 0) | (position % 8 == 0)
