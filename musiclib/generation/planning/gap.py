"""The stretch of a tune that is to be written, and the given notes on both sides of it."""

from dataclasses import dataclass

import numpy as np

from musiclib.generation.events import NO_EVENTS, Events
from musiclib.generation.grid import Grid
from musiclib.score.model import Ints


@dataclass(frozen=True, eq=False)
class Gap:
    """The stretch of a grid to fill: from the end of the events ``before`` it, up to ``stop``.

    Pitches are in C, and sound ``shift`` higher. If no note comes ``after``, the tune ends in the
    gap, on the pitch class ``final`` or else as its template does. With ``anew``, the gap brings
    back no earlier pitches, only rhythms. A note is held through each (start, stop) of ``pauses``.
    """

    grid: Grid
    shift: int
    stop: int
    before: Events = NO_EVENTS
    after: Events = NO_EVENTS
    final: int | None = None
    anew: bool = False
    pauses: tuple[tuple[int, int], ...] = ()

    @property
    def start(self) -> int:
        """When the gap starts."""
        return self.before.end

    @property
    def is_followed(self) -> bool:
        """Whether a given note comes after it."""
        return len(self.after.notes) > 0

    @property
    def given_pitches(self) -> Ints:
        """The pitches on both sides, ending with the one just before the gap."""
        return np.concatenate([self.after.pitches, self.before.pitches])

    def around(self, events: Events) -> Events:
        """A whole tune's events within the gap, between the given ones."""
        return Events.join([self.before, events.between(self.start, self.stop), self.after])
