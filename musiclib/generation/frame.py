"""The bars that a tune must fill, and the events that fill them. Times are in ticks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from musiclib.models.line import LONGEST_TICKS, Line, rhythm_codes, to_ticks
from musiclib.score.image.columns import REST
from musiclib.score.model import Ints
from musiclib.score.theory import Key, Meter, Mode


@dataclass(frozen=True, eq=False)
class Events:
    """Notes and rests without a gap, from time 0: each one's pitch or ``REST``, and its length.

    >>> events = Events(np.array([60, 62, REST]), np.array([48, 96, 48]))
    >>> events.between(24, 72).length.tolist(), int(events.index_at(100))
    ([24, 24], 1)
    """

    symbol: Ints
    length: Ints

    @classmethod
    def of(cls, symbol: ArrayLike, onset: ArrayLike, end: int) -> Self:
        """Events that each last until the next. Empty ones go, and neighbouring rests merge."""
        symbol, onset = np.asarray(symbol, np.int64), np.asarray(onset, np.int64)
        lasting = np.diff(np.minimum(onset, end), append=end) > 0
        symbol, onset = symbol[lasting], onset[lasting]
        kept = (symbol != REST) | (np.diff(symbol, prepend=0) != 0)
        return cls(symbol[kept], np.diff(onset[kept], append=end))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """Stretches laid end to end."""
        symbols, lengths = zip(*((each.symbol, each.length) for each in parts), strict=True)
        length = np.concatenate(lengths)
        return cls.of(np.concatenate(symbols), np.cumsum(length) - length, int(length.sum()))

    def __len__(self) -> int:
        return len(self.symbol)

    @cached_property
    def onset(self) -> Ints:
        """When each event starts."""
        return np.cumsum(self.length) - self.length

    @cached_property
    def end(self) -> int:
        """When the last event ends."""
        return int(self.length.sum())

    @cached_property
    def rhythm(self) -> Ints:
        """Each event's ``rhythm_codes``."""
        return rhythm_codes(self.length, self.symbol == REST)

    @cached_property
    def notes(self) -> Ints:
        """The indices of the events that are not rests."""
        return np.flatnonzero(self.symbol != REST)

    @cached_property
    def pitches(self) -> Ints:
        """The pitches of the notes."""
        return self.symbol[self.notes]

    def index_at(self, time: ArrayLike) -> Ints:
        """The events that are under way at these times."""
        return self.onset.searchsorted(time, side="right") - 1

    def between(self, start: int, stop: int) -> Self:
        """A stretch, moved to time 0. The first and last events reach out to its edges."""
        onset = np.maximum(self.onset - start, 0)
        onset[:1] = 0
        return self.of(self.symbol, onset, stop - start)

    def transposed(self, semitones: int) -> Self:
        """The same events, moved up."""
        moved = np.clip(self.symbol + semitones, 0, 127)
        return type(self)(np.where(self.symbol == REST, REST, moved), self.length)


@dataclass(frozen=True)
class Frame:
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

    def line(self, symbols: ArrayLike, onsets: ArrayLike, end: int) -> Line:
        """Events as the models see them, placed in these bars."""
        onset = np.array(onsets, np.int64)
        bar, position = np.divmod(onset + self.missing, self.bar)
        return Line(
            np.array(symbols, np.int64),
            onset,
            np.minimum(np.append(onset[1:], end) - onset, LONGEST_TICKS),
            position,
            bar - (self.missing > 0),
            np.full(len(onset), self.bar),
            np.full(len(onset), self.beat),
            self.key,
        )
