"""The bars that a tune must fill, and the lengths that sit naturally on their beats."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from musiclib.models.line import LONGEST_TICKS, TICKS_PER_QUARTER, Line, to_ticks
from musiclib.score.model import Ints
from musiclib.score.theory import Key, Meter

_LONGEST_LAST_NOTE_TICKS = 6 * TICKS_PER_QUARTER

# The ways to divide a beat, coarse to fine.
_SIMPLE_DIVISIONS = ((2, 4, 8), (3, 6), (2, 6))
_COMPOUND_DIVISIONS = ((3, 6, 12),)


@dataclass(frozen=True)
class Frame:
    """Whole bars, the first of which may be a pickup. Times are in ticks from the first event.

    ``key`` is C major or A minor. ``known_lengths`` are those of the training music.
    """

    meter: Meter
    bars: int
    key: Key
    known_lengths: frozenset[int]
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
        """How much of the first bar a pickup leaves out."""
        return -self.pickup % self.bar

    @property
    def end(self) -> int:
        """When the last bar ends."""
        return self.bars * self.bar - self.missing

    @property
    def last_onset(self) -> int:
        """When the last note starts. It fills the last bar, unless that is all or very long."""
        whole_bar = self.bars > 1 and self.bar <= _LONGEST_LAST_NOTE_TICKS
        return self.end - (self.bar if whole_bar else self.beat)

    def line(self, symbols: list[int], lengths: list[int]) -> Line:
        """These events, placed in the bars."""
        length = np.array(lengths)
        onset = np.cumsum(length) - length
        bar, position = np.divmod(onset + self.missing, self.bar)
        return Line(
            np.array(symbols),
            onset,
            np.minimum(length, LONGEST_TICKS),
            position,
            bar - (self.missing > 0),
            np.full(len(length), self.bar),
            np.full(len(length), self.beat),
            self.key,
        )

    def lengths_at(self, onset: int) -> Ints:
        """The lengths that an event starting here may have.

        None crosses a barline, none that starts off the beat crosses a beat, and what is left of
        the beat can always be filled.
        """
        if onset == self.last_onset:
            return np.array([self.end - onset])
        position = (onset + self.missing) % self.bar
        room = min(self.bar - position, self.last_onset - onset)
        natural = _natural_lengths(position % self.beat, self.beat, self.known_lengths)
        return np.array([each for each in natural if each <= room], np.int64)


@lru_cache(maxsize=1024)
def _natural_lengths(start: int, beat: int, known: frozenset[int]) -> tuple[int, ...]:
    """The lengths from ``start`` ticks into a beat that lead on to a later beat."""
    divisions = _COMPOUND_DIVISIONS if beat % 9 == 0 else _SIMPLE_DIVISIONS
    fillers = {beat, beat // divisions[0][0]}
    return tuple(
        length
        for length in sorted((known | fillers) - {0})
        if any(_fits(start, start + length, beat, parts) for parts in divisions)
        and ((start + length) % beat == 0 or _natural_lengths((start + length) % beat, beat, known))
    )


def _fits(start: int, end: int, beat: int, parts: Collection[int]) -> bool:
    """Whether an event keeps to a beat that is divided, step by step, into so many parts."""
    units = [beat, *(beat // each for each in parts if beat % each == 0)]
    if start % units[-1] or end % units[-1]:
        return False
    if start == 0:
        return end <= beat or end % min(units[:2]) == 0
    level = next(at for at, unit in enumerate(units) if start % unit == 0)
    stronger = start - start % units[level - 1] + units[level - 1]
    return end <= start + units[level] or end == stronger
