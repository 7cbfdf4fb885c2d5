"""A melody as the composer holds it: notes and rests, end to end. Times are in ticks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from musiclib.models.line import PITCHES, TICKS_PER_QUARTER, rhythm_codes, to_ticks
from musiclib.score.image.columns import REST
from musiclib.score.model import Ints, Score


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

    @cached_property
    def note_onsets(self) -> Ints:
        """When the notes start."""
        return self.onset[self.notes]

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


NO_EVENTS = Events(np.empty(0, np.int64), np.empty(0, np.int64))


def events_of(tune: Score, start_quarters: float, ticks: int, shift: int) -> Events:
    """So many ticks of a melody from a time on, with its pitches moved down by ``shift``."""
    times = np.column_stack([tune.onset_quarters, tune.end_quarters]).ravel()
    onsets = np.maximum.accumulate(np.append(0, to_ticks(times - start_quarters)))
    pitch = np.clip(tune.pitch - shift, 0, PITCHES - 1)
    symbols = np.column_stack([pitch, np.full(len(tune), REST)]).ravel()
    return Events.of(np.append(REST, symbols), onsets, ticks)


def notes_of(events: Events, first_tick: int, shift: int) -> list[tuple[float, float, int]]:
    """The (onset, duration, pitch) rows, in quarters, of the notes from a tick on."""
    new = events.notes[events.onset[events.notes] >= first_tick]
    columns = (
        events.onset[new] / TICKS_PER_QUARTER,
        events.length[new] / TICKS_PER_QUARTER,
        events.symbol[new] + shift,
    )
    return list(zip(*(each.tolist() for each in columns), strict=True))
