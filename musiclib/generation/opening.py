"""The user's own first notes, for a model to continue."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.grid import Grid, is_on_grid
from musiclib.generation.recipe import DEFAULT_BARS, MAX_BARS
from musiclib.generation.typed import TypedNotes
from musiclib.models.line import TICKS_PER_QUARTER, to_ticks
from musiclib.score.key import opening_key
from musiclib.score.melody import melody
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import Key, Meter

_FRAGMENT_NOTES = 32  # so few notes have no ending to judge their key by


@dataclass(frozen=True, eq=False)
class Opening:
    """A melody with its key, its meter if it states one, and its length with any final rest."""

    melody: Score
    key: Key
    meter: Meter | None
    length_quarters: float

    @classmethod
    def of(cls, score: Score) -> Self:
        """The opening that a score or some typed notes give."""
        tune = melody(score)
        key = score.key
        if not score.known_key and len(score) <= _FRAGMENT_NOTES:
            key = opening_key(score.duration_quarters, score.pitch, score.signature_sharps)
        if isinstance(score, TypedNotes):
            meter = score.meter if score.states_meter else None
            return cls(tune, key, meter, tune.length_quarters + score.final_rest_quarters)
        return cls(tune, key, score.meter, tune.length_quarters)

    def pickup(self, meter: Meter) -> int:
        """The ticks before its first downbeat."""
        return int(to_ticks(self.melody.pickup_quarters) % to_ticks(meter.bar_quarters))

    def total_bars(self, meter: Meter, bars: int | None) -> int:
        """The length of a tune that starts so, which leaves a bar or more to write."""
        filled = int(np.ceil(self.length_quarters / meter.bar_quarters - EPSILON_QUARTERS))
        if filled >= MAX_BARS:
            raise MusiclibError(f"The tune to continue must be shorter than {MAX_BARS} bars.")
        if bars and bars <= filled:
            raise MusiclibError(
                f"The tune to continue already reaches bar {filled}; ask for more bars."
            )
        return bars or filled + DEFAULT_BARS

    def end(self, grid: Grid) -> int:
        """The tick at which new notes start: the next beat, if it stops where no note may start."""
        exact = self.length_quarters * TICKS_PER_QUARTER
        position = np.array((round(exact) + grid.missing) % grid.bar)
        if abs(exact - round(exact)) < 1e-3 and round(exact) and is_on_grid(position, grid.beat):
            return round(exact)
        return int(np.ceil((exact + grid.missing) / grid.beat)) * grid.beat - grid.missing
