"""The user's own first notes, for a model to continue."""

from dataclasses import replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.markov.frame import Frame
from musiclib.markov.line import TICKS_PER_QUARTER, to_ticks
from musiclib.markov.predictors import PITCHES
from musiclib.markov.recipe import DEFAULT_BARS, MAX_BARS
from musiclib.score.image.columns import REST, melody_columns
from musiclib.score.melody import melody
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import ALL_KEYS, Key

_FRAGMENT_NOTES = 32
# By semitones above the tonic: 3 in the scale, 4 in the tonic chord, 2 for a raised seventh.
_FIT = {
    "major": np.array([4, 0, 3, 0, 4, 3, 0, 4, 0, 3, 0, 3]),
    "minor": np.array([4, 0, 3, 4, 0, 3, 0, 4, 3, 0, 3, 2]),
}


def opening_melody(opening: Score) -> Score:
    """Its top line. A short fragment's key is judged by how it starts, as it has no ending."""
    if opening.known_key or len(opening) > _FRAGMENT_NOTES:
        return melody(opening)

    def fit(key: Key) -> float:
        degrees = (opening.pitch - key.tonic) % 12
        notes = _FIT[key.mode][degrees]
        far = abs(key.sharps - (opening.signature_sharps or 0))
        start = 0.2 * notes[0] + 0.2 * (degrees[0] == 0)
        return notes.mean() + start - 0.08 * far - 0.15 * (key.mode == "minor")

    return melody(replace(opening, known_key=max(ALL_KEYS, key=fit)))


def frame_around(opening: Score, frame: Frame, bars: int | None) -> Frame:
    """The frame with the opening's pickup and lengths, and room for a bar or more after it."""
    lengths = to_ticks(opening.duration_quarters)
    frame = replace(
        frame,
        pickup=int(to_ticks(opening.pickup_quarters)) % frame.bar,
        known_lengths=frame.known_lengths | set(lengths.tolist()),
    )
    ticks = (opening.length_quarters - EPSILON_QUARTERS) * TICKS_PER_QUARTER + frame.missing
    filled = int(np.ceil(ticks / frame.bar))
    if filled >= MAX_BARS:
        raise MusiclibError(f"The tune to continue must be shorter than {MAX_BARS} bars.")
    if bars and bars <= filled:
        raise MusiclibError(
            f"The tune to continue already reaches bar {filled}; ask for more bars."
        )
    return replace(frame, bars=bars or filled + DEFAULT_BARS)


def opening_columns(opening: Score, frame: Frame, shift: int) -> tuple[list[int], list[int]]:
    """Its sounds and lengths, with a rest up to the next beat if it stops awkwardly."""
    columns = melody_columns(opening)
    pitch = np.clip(columns.pitch - shift, 0, PITCHES - 1)
    sounds = np.where(columns.pitch == REST, REST, pitch).tolist()
    lengths = np.diff(to_ticks(np.cumsum(columns.duration_quarters)), prepend=0).tolist()
    end = opening.length_quarters * TICKS_PER_QUARTER
    if abs(end - sum(lengths)) > 1e-3 or not len(frame.lengths_at(sum(lengths))):
        next_beat = int(np.ceil((end + frame.missing) / frame.beat)) * frame.beat - frame.missing
        return [*sounds, REST], [*lengths, next_beat - sum(lengths)]
    return sounds, lengths
