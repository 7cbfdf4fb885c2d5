"""The weights on the next note's pitch: range, scale, contour, and the way to the next goal."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid
from musiclib.generation.planning.gap import Gap
from musiclib.generation.planning.plan import Goal, Plan
from musiclib.generation.planning.repeats import scale_of
from musiclib.models.line import MIDDLE_PITCH, PITCHES, Line
from musiclib.score.model import Floats, Ints

LOOKAHEAD_NOTES = 5

_PITCH = np.arange(PITCHES)
_DISTANCE = np.abs(_PITCH[:, None] - _PITCH)
_IS_WHITE_KEY = np.isin(_PITCH % 12, [0, 2, 4, 5, 7, 9, 11])
_NEARNESS = np.exp(-_DISTANCE / 2) * np.where(_IS_WHITE_KEY, 1, 0.01)
_COMPASS_SEMITONES = 19  # of a tune without a template: an octave and a fifth
_OUTSIDE = 1e-4  # the weight of a pitch out of range, which only a copy limit can make necessary
# How a bar's pitches are shared out: the guide's own in that bar, those near them, and all of its.
_BAR_SHARE, _NEARBY_SHARE, _WHOLE_SHARE = 0.4, 0.4, 0.2
_ADAPTATION = 0.6  # under 1, since a model's short-term memory adapts too


class PitchChain:
    """A first-order Markov chain on the training music's pitches, for looking ahead."""

    def __init__(self, lines: Sequence[Line]):
        voices = [each.note_symbols for each in lines]
        before = np.concatenate([each[:-1] for each in voices])
        after = np.concatenate([each[1:] for each in voices])
        counts = np.bincount(before * PITCHES + after, minlength=PITCHES**2).reshape(PITCHES, -1)
        # Steps along the scale are always known, however little music there is.
        self.transitions = _normalized(counts + _NEARNESS)
        self.usage = np.bincount(np.concatenate(voices), minlength=PITCHES)
        self.widest_leap = int(np.abs(after - before).max(initial=12))
        self._by_mode = {"major": np.zeros(PITCHES), "minor": np.zeros(PITCHES)}
        for line, voice in zip(lines, voices, strict=True):
            self._by_mode[line.key.mode] += np.bincount(voice, minlength=PITCHES)

    def usual_weights(self, gap: Gap) -> Floats:
        """For a tune without a template: the best-used compass, around any given notes.

        C major and A minor share their notes, so those typical of the other mode weigh less.
        """
        given = gap.given_pitches
        usage = self.usage + np.bincount(given, minlength=PITCHES) * self.usage.sum()
        held = np.convolve(usage, np.ones(_COMPASS_SEMITONES + 1), "valid")
        if len(given):
            held *= np.abs(np.arange(len(held)) + _COMPASS_SEMITONES / 2 - given[-1]) < 10
        above = _PITCH - held.argmax()
        own = self._by_mode[gap.grid.mode]
        expected = self.usage * own.sum() / self.usage.sum()
        in_mode = np.minimum((own + 0.1) / (expected + 0.1), 1) ** 2
        return in_mode * ((above >= 0) & (above <= _COMPASS_SEMITONES))

    def weights_for(self, plan: Plan) -> Floats:
        """The weights (pitches), or with a form (bars + 1, pitches), that keep a tune to a plan."""
        gap = plan.gap
        if plan.guide is None:
            return self.usual_weights(gap)
        if not plan.has_form:
            return self._adapted_weights(plan.pitches)
        weights = self._weights_by_bar(plan.guide, plan.pitches, gap.grid)
        if gap.is_followed:  # The last bar is free to go where the given notes do.
            last_bar = (gap.stop - 1 + gap.grid.missing) // gap.grid.bar
            weights[last_bar] = self._adapted_weights(plan.pitches)
        return weights

    def _adapted_weights(self, example: Ints) -> Floats:
        """Weights that turn the style's pitches into an example's: its range, scale and mode."""
        return self._towards(_smoothed_usage(example))

    def _weights_by_bar(self, guide: Events, example: Ints, grid: Grid) -> Floats:
        """Weights (bars + 1, pitches) that also follow the guide's contour and implied harmony."""
        whole = _smoothed_usage(example)
        bar = (guide.note_onsets + grid.missing) // grid.bar
        own = np.zeros((grid.bars + 1, PITCHES))
        np.add.at(own, (bar, guide.pitches), np.sqrt(guide.length[guide.notes]))
        nearby = _normalized(own @ np.exp(-((_DISTANCE / 3) ** 2)) * np.sqrt(whole))
        own = _normalized(own * (whole > 0))
        wanted = _BAR_SHARE * own + _NEARBY_SHARE * nearby + _WHOLE_SHARE * whole
        return self._towards(wanted * _suits_the_bar(own > 0, example))

    def _towards(self, wanted: Floats) -> Floats:
        usual = self.usage / self.usage.sum() + 0.005
        return (wanted / usual) ** _ADAPTATION + _OUTSIDE * _IS_WHITE_KEY * (wanted @ _NEARNESS)


class PitchRules:
    """A weight for each pitch in each bar of a plan, and the backward messages from its goals."""

    def __init__(self, chain: PitchChain, plan: Plan):
        self._grid, sounding = plan.grid, _PITCH + plan.gap.shift
        self._within_a_leap = chain.widest_leap >= _DISTANCE
        self.is_playable = (sounding >= 0) & (sounding < PITCHES)
        self._weights = np.atleast_2d(chain.weights_for(plan)) * self.is_playable
        self.is_in_range = self._weights.max(axis=0) > _OUTSIDE
        self._step = _normalized(chain.transitions * self._weights.mean(axis=0)) + 1e-9
        self.message = cache(self._message)

    def weights(self, onset: int, last: int | None) -> Floats:
        """The weight of each pitch at this time, after the pitch ``last``."""
        bar = (onset + self._grid.missing) // self._grid.bar
        weights = self._weights[min(bar, len(self._weights) - 1)]
        return weights.copy() if last is None else weights * self._within_a_leap[last]

    def _message(self, goal: Goal, notes: int) -> Floats:
        """Each pitch's probability of meeting the goal, this many notes later."""
        if notes == 0:
            return goal.weights * self.is_playable
        return self._step @ self.message(goal, notes - 1)


def nearness(last: int | None) -> Floats:
    """A preference for notes of the key near the last, for where the model predicts none."""
    return _NEARNESS[MIDDLE_PITCH if last is None else last]


def _suits_the_bar(is_used: NDArray[np.bool_], example: Ints) -> Floats:
    """Weights (bars, pitches) that keep accidentals to the bars in which the guide has them.

    There they displace the note that they alter, unless the guide has that too.
    """
    in_bar = (is_used @ np.eye(12, dtype=bool)[_PITCH % 12])[:, _PITCH % 12]
    in_scale = np.isin(_PITCH, scale_of(example))
    accidentals = in_bar & ~in_scale
    is_flat = np.isin(_PITCH % 12, [3, 10])
    is_altered = np.roll(accidentals & is_flat, 1, axis=1)
    is_altered |= np.roll(accidentals & ~is_flat, -1, axis=1)
    return np.where(in_bar | (in_scale & ~is_altered), 1, 1e-3)


def _smoothed_usage(pitches: Ints) -> Floats:
    """The pitches' distribution, with a little for the same classes elsewhere in their range."""
    counts = np.bincount(pitches, minlength=PITCHES).astype(float)
    in_range = (pitches.min() <= _PITCH) & (pitches.max() >= _PITCH)
    classes = np.bincount(pitches % 12, minlength=12)
    return _normalized(counts + 0.3 * in_range * (classes[_PITCH % 12] > 0))


def _normalized(weights: Floats) -> Floats:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
