"""The rules that keep a new melody singable, in its mode and original."""

from collections.abc import Sequence

import numpy as np

from musiclib.generation.constraints.steering import cadence_messages, mode_weights
from musiclib.generation.copying import CopyLimit, RunIndex
from musiclib.models.line import MIDDLE_PITCH, PITCHES, Line, shift_to_c
from musiclib.score.image.columns import REST, Columns
from musiclib.score.model import Floats, Ints, Score
from musiclib.score.theory import Key, pitch_name

LOWEST_SUNG, HIGHEST_SUNG = 55, 81  # G3 to A5
RANGE_SEMITONES = 19  # an octave and a fifth
WIDEST_LEAP = 12

_PITCH = np.arange(PITCHES)
_IS_WHITE_KEY = np.isin(_PITCH % 12, [0, 2, 4, 5, 7, 9, 11])
# By semitones above the tonic: a tune is best closed by a step, then from the tonic chord.
_BEFORE_THE_TONIC = np.array([0.02, 0.01, 1, 0.1, 0.1, 0.02, 0.01, 0.2, 0.02, 0.05, 0.5, 1])


class MelodyRules:
    """The ``Rules`` for pitches. The models' pitches are ``shift`` below those that sound.

    ``opening`` is the user's own notes, as they sound in ``key``, and decides the register.
    """

    def __init__(
        self,
        lines: Sequence[Line],
        runs: RunIndex,
        key: Key,
        max_copy: int | None,
        opening: Score | None,
    ):
        self._copy_limit = CopyLimit(runs, max_copy) if max_copy else None
        voices = [each.note_symbols for each in lines]
        usage = np.bincount(np.concatenate(voices), minlength=PITCHES)
        self.shift, lowest = _choose_range(usage, key, opening)
        self._in_range = (lowest <= _PITCH) & (lowest + RANGE_SEMITONES >= _PITCH)
        in_mode = [each.key.mode == key.mode for each in lines]
        self._first = mode_weights([each[:1] for each in voices], in_mode, PITCHES)
        self._later = mode_weights(voices, in_mode, PITCHES)
        # One step each way along the scale is always known, however little music there is.
        scale, degree = _PITCH[_IS_WHITE_KEY], (_PITCH - Key(0, key.mode).tonic) % 12
        self.backward_messages = cadence_messages(
            [*voices, scale, scale[::-1]], self._in_range & (degree == 0)
        )
        self.backward_messages[1] *= _BEFORE_THE_TONIC[degree] * np.where(
            _IS_WHITE_KEY | (degree == 11), 1, 0.1
        )

    def allowed(self, draft: Line) -> Floats:
        """A weight for each pitch: 0 if it is out of range, past an octave's leap, or a copy."""
        so_far = draft.symbol[:-1][draft.symbol[:-1] != REST]
        allowed = self._in_range.copy()
        if len(so_far):
            allowed &= np.abs(_PITCH - so_far[-1]) <= WIDEST_LEAP
        if self._copy_limit:
            allowed &= ~self._copy_limit.forbidden(so_far)
        return allowed * (self._later if len(so_far) else self._first)

    def nearness(self, draft: Line) -> Floats:
        """A preference for notes that are near the last one, and in the key."""
        last = np.append(MIDDLE_PITCH, draft.symbol[:-1][draft.symbol[:-1] != REST])[-1]
        return np.exp(-np.abs(_PITCH - last) / 2) * np.where(_IS_WHITE_KEY, 1, 0.01)

    def name(self, symbol: int) -> str:
        """The pitch as it symbols."""
        return pitch_name(symbol + self.shift)

    def score(self, symbols: Ints, duration_quarters: Floats) -> Score:
        """The notes of these events."""
        pitch = np.where(symbols == REST, REST, symbols + self.shift)
        return Score.from_notes(Columns(pitch, duration_quarters).notes())


def _choose_range(usage: Ints, key: Key, opening: Score | None) -> tuple[int, int]:
    """The shift to the sounding key, and the lowest pitch of the range before that shift.

    The range holds as many training notes as a singable one can. After an opening it holds the
    opening's last note and as much of the rest as it can, wherever they lie.
    """

    def held(counts: np.ndarray, lowest: int) -> float:
        return counts[lowest : lowest + RANGE_SEMITONES + 1].sum()

    if opening is None:
        choices = [
            (shift, lowest - shift)
            for shift in (octave - key.semitones_to_c for octave in (0, -12, 12))
            for lowest in range(LOWEST_SUNG, HIGHEST_SUNG - RANGE_SEMITONES + 1)
        ]
    else:
        shift = -int(shift_to_c(key, np.median(opening.pitch)))
        own = np.clip(opening.pitch - shift, 0, PITCHES - 1)
        usage = usage + np.bincount(own, minlength=PITCHES) * usage.sum()
        bottom, top = max(0, -shift), min(PITCHES, PITCHES - shift) - RANGE_SEMITONES - 1
        choices = [(shift, int(np.clip(own[-1] - below, bottom, top))) for below in range(20)]
    return max(choices, key=lambda choice: held(usage, choice[1]))
