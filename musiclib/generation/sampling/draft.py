"""A tune while it is being written. Times are in ticks."""

from bisect import bisect_right
from dataclasses import dataclass, field

import numpy as np

from musiclib.generation.events import Events
from musiclib.score.image.columns import REST


@dataclass
class Draft:
    """A tune so far: each event's symbol and onset, and the time at which the last one ends."""

    symbols: list[int] = field(default_factory=list)
    onsets: list[int] = field(default_factory=list)
    end: int = 0

    @classmethod
    def of(cls, events: Events) -> "Draft":
        """A draft that starts with these events."""
        return cls(events.symbol.tolist(), events.onset.tolist(), events.end)

    def events(self) -> Events:
        """The draft as it stands."""
        return Events(np.array(self.symbols), np.diff([*self.onsets, self.end]))

    def add(self, symbol: int, length: int) -> None:
        """Append an event."""
        self.symbols.append(symbol)
        self.onsets.append(self.end)
        self.end += length

    def take_back(self) -> None:
        """Remove the last event."""
        self.symbols.pop()
        self.end = self.onsets.pop()

    def sounding_at(self, time: int) -> tuple[int, int]:
        """The symbol at an earlier time, and how long it then has left."""
        at = bisect_right(self.onsets, time)
        return self.symbols[at - 1], (self.onsets[at] if at < len(self.onsets) else self.end) - time

    @property
    def last_pitch(self) -> int | None:
        """The pitch of the last note, if there is one."""
        return next((each for each in reversed(self.symbols) if each != REST), None)

    def recent_notes(self, count: int) -> list[int]:
        """The indices of the last notes, up to ``count`` of them."""
        latest = range(max(len(self.symbols) - 2 * count, 0), len(self.symbols))
        return [at for at in latest if self.symbols[at] != REST][-count:]
