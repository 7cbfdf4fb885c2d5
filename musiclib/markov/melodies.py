"""Melodies as training music, and the rules that keep a new one singable and original."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from musiclib.markov.cadence import cadence_pulls
from musiclib.markov.copying import RunIndex
from musiclib.markov.line import Line
from musiclib.markov.predictors import PITCHES
from musiclib.score.columns import REST, Columns
from musiclib.score.model import Floats, Ints, Score
from musiclib.score.theory import Key, pitch_name

LOWEST_SUNG, HIGHEST_SUNG = 55, 81  # G3 to A5
RANGE_SEMITONES = 19  # an octave and a fifth
WIDEST_LEAP = 12

_MIDDLE = 69  # training melodies move by octaves to lie around this pitch
_PITCH = np.arange(PITCHES)
_IS_WHITE_KEY = np.isin(_PITCH % 12, [0, 2, 4, 5, 7, 9, 11])


def to_middle(tune: Score, key: Key) -> int:
    """The semitones that move a tune from ``key`` to C, in the octave where the models work."""
    to_c = key.semitones_to_c
    return to_c + 12 * round((_MIDDLE - float(np.median(tune.pitch)) - to_c) / 12)


def training_line(tune: Score) -> Line:
    """A melody's columns in C, from its first downbeat."""
    moved = tune.transposed(to_middle(tune, tune.key))
    return Line.of_melody(replace(moved, known_key=Key(0, tune.key.mode))).without_pickup()


class MelodyRules:
    """Which pitches may come next. The models' pitches are ``shift`` below those that sound.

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
        self._runs, self._max_copy = runs, max_copy
        voices = [each.sound[each.sound != REST] for each in lines]
        usage = np.bincount(np.concatenate(voices), minlength=PITCHES)
        self.shift, lowest = _choose_range(usage, key, opening)
        self._in_range = (lowest <= _PITCH) & (lowest + RANGE_SEMITONES >= _PITCH)
        # One step each way along the scale is always known, however little was heard.
        scale = _PITCH[_IS_WHITE_KEY]
        voices += [scale, scale[::-1]]
        self.pulls = cadence_pulls(
            np.concatenate([each[:-1] for each in voices]),
            np.concatenate([each[1:] for each in voices]),
            self._in_range & (Key(0, key.mode).tonic == _PITCH % 12),
        )

    def allowed(self, draft: Line) -> Floats:
        """1 for each pitch that is in range, within an octave's leap and not a copy, or else 0."""
        so_far = draft.sound[:-1][draft.sound[:-1] != REST]
        allowed = self._in_range.copy()
        if len(so_far):
            allowed &= np.abs(_PITCH - so_far[-1]) <= WIDEST_LEAP
        if self._max_copy:
            allowed &= ~np.isin(_PITCH, self._runs.forbidden_pitches(so_far, self._max_copy))
        return allowed.astype(float)

    def last_resort(self, draft: Line) -> Floats:
        """A liking for near notes in the key, for when the model offers nothing that is allowed."""
        last = np.append(_MIDDLE, draft.sound[:-1][draft.sound[:-1] != REST])[-1]
        return np.exp(-np.abs(_PITCH - last) / 2) * np.where(_IS_WHITE_KEY, 1, 0.01)

    def name(self, sound: int) -> str:
        """The pitch as it sounds."""
        return pitch_name(sound + self.shift)

    def score(self, sounds: Ints, duration_quarters: Floats) -> Score:
        """The notes of these columns."""
        pitch = np.where(sounds == REST, REST, sounds + self.shift)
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
        shift = -to_middle(opening, key)
        own = np.clip(opening.pitch - shift, 0, PITCHES - 1)
        usage = usage + np.bincount(own, minlength=PITCHES) * usage.sum()
        bottom, top = max(0, -shift), min(PITCHES, PITCHES - shift) - RANGE_SEMITONES - 1
        choices = [(shift, int(np.clip(own[-1] - below, bottom, top))) for below in range(20)]
    return max(choices, key=lambda choice: held(usage, choice[1]))
