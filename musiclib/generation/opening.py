"""The user's own first notes, for a model to continue."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.constraints.frame import Frame
from musiclib.generation.recipe import DEFAULT_BARS, MAX_BARS
from musiclib.generation.typed import TypedNotes
from musiclib.models.line import PITCHES, TICKS_PER_QUARTER, to_ticks
from musiclib.score.image.columns import REST, melody_columns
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

    def fit_frame(self, frame: Frame, bars: int | None) -> Frame:
        """The frame with this pickup and these lengths, and room for a bar or more afterwards."""
        frame = replace(
            frame,
            pickup=int(to_ticks(self.melody.pickup_quarters)) % frame.bar,
            known_lengths=frame.known_lengths
            | set(to_ticks(self.melody.duration_quarters).tolist()),
        )
        ticks = (self.length_quarters - EPSILON_QUARTERS) * TICKS_PER_QUARTER + frame.missing
        filled = int(np.ceil(ticks / frame.bar))
        if filled >= MAX_BARS:
            raise MusiclibError(f"The tune to continue must be shorter than {MAX_BARS} bars.")
        if bars and bars <= filled:
            raise MusiclibError(
                f"The tune to continue already reaches bar {filled}; ask for more bars."
            )
        return replace(frame, bars=bars or filled + DEFAULT_BARS)

    def events(self, frame: Frame, shift: int) -> tuple[list[int], list[int]]:
        """The symbols, ``shift`` below the pitches, and the lengths in ticks.

        If the opening stops where no note may start, it rests until the next beat.
        """
        columns = melody_columns(self.melody)
        pitch = np.clip(columns.pitch - shift, 0, PITCHES - 1)
        symbols = np.where(columns.pitch == REST, REST, pitch).tolist()
        lengths = np.diff(to_ticks(np.cumsum(columns.duration_quarters)), prepend=0).tolist()
        exact_end = self.length_quarters * TICKS_PER_QUARTER
        end = round(exact_end)
        if abs(exact_end - end) > 1e-3 or not len(frame.lengths_at(end)):
            beats = int(np.ceil((exact_end + frame.missing) / frame.beat))
            end = beats * frame.beat - frame.missing
        if end > (self.melody.length_quarters + EPSILON_QUARTERS) * TICKS_PER_QUARTER:
            return [*symbols, REST], [*lengths, end - sum(lengths)]
        return symbols, lengths
