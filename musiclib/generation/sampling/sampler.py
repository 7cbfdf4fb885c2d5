"""The distributions that a tune's events are drawn from: a model's, in view of the plan."""

import math
from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from musiclib.generation.copying import CopyLimit
from musiclib.generation.planning.plan import Goal, Plan
from musiclib.generation.planning.repeats import scale_of
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling.balance import Balance
from musiclib.generation.sampling.draft import Draft
from musiclib.generation.sampling.pitch import LOOKAHEAD_NOTES, PitchRules, nearness
from musiclib.generation.sampling.predictor import Prediction, Predictor
from musiclib.generation.sampling.rhythm import Distribution, RhythmRules
from musiclib.models.line import PITCHES
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats

# These three are probabilities over that of the model's favourite.
_SURPRISING = 0.05  # a planned note under this has been badly approached
_IMPLAUSIBLE = 0.02  # the rules cannot promote a pitch under this
_LAST_RESORT = 1e-7  # for what the model does not predict at all

_GUIDE_SHARE = 5 / 7  # of lengths are the guide's own, and the rest are drawn from the model
_COPIED_NOTES = 5  # after so many of the guide's own notes in a row, its next one is unlikely
_UNORIGINAL, _QUOTED = 0.1, 4.0  # the weights of the guide's own pitch: then, and in a blend
_COLDEST = 0.02
_PITCH = np.arange(PITCHES)


class Sampler:
    """A fitted model, a plan, and the rules that lead from the one to the other.

    An event's length is drawn first, and then its pitch. Each is drawn from the model's
    distribution times the rules' weights, unless the plan fixes it or repeats an earlier one.
    """

    def __init__(self, repertoire: Repertoire, recipe: Recipe, plan: Plan):
        grid, limit = plan.grid, recipe.max_copy
        self.plan, self._temperature = plan, recipe.temperature
        self.fitted = repertoire.fitted(recipe.melody_model)
        self.predictor = Predictor(self.fitted, recipe.order, grid)
        lengths = repertoire.length_chain(grid.bar, grid.beat)
        self._rhythm_rules = RhythmRules(lengths, grid, plan.guide)
        self._pitch_rules = PitchRules(repertoire.pitch_chain, plan)
        self._copy_limit = CopyLimit(repertoire.melody_runs, limit) if limit else None
        self._scale = scale_of(plan.pitches)

        self._guide = guide = plan.guide if plan.has_form else None
        is_balanced = plan.has_form or recipe.order > 0  # Order 0 is meant to wander.
        self._balance = Balance(plan.guide) if is_balanced and plan.guide is not None else None
        usual_length = self.fitted.mean_length if guide is None else np.median(guide.length)
        self._usual_length = max(round(usual_length), 1)
        self._guide_share = self._cooled(np.array([_GUIDE_SHARE, 1 - _GUIDE_SHARE]))[0]

        edges = (time for each in plan.repeats for time in (each.start, each.stop))
        self._required_onsets = sorted({*plan.onsets, *plan.rhythms, *plan.goals, *edges, grid.end})
        repeated = (each.start for each in plan.repeats if each.steps is not None)
        self._goal_onsets = sorted({*plan.goals, *repeated})

    def draw_rhythm(self, draft: Draft, random: np.random.Generator) -> int:
        """A draw from ``rhythm_probabilities``, which asks the model only if it must."""
        weights = self._rhythm_weights(draft)
        if len(weights) == 1:
            return next(iter(weights))
        if (
            code := self._guide_rhythm(draft.end)
        ) in weights and random.random() < self._guide_share:
            return code
        return [*weights][random.choice(len(weights), p=self._weighted_rhythms(draft, weights))]

    def rhythm_probabilities(self, draft: Draft) -> Distribution:
        """The distribution of the next event's rhythm code."""
        weights = self._rhythm_weights(draft)
        drawn = self._weighted_rhythms(draft, weights)
        if (code := self._guide_rhythm(draft.end)) in weights:
            drawn += self._guide_share * ((np.array([*weights]) == code) - drawn)
        return dict(zip(weights, drawn.tolist(), strict=True))

    def _rhythm_weights(self, draft: Draft) -> Distribution:
        plan, now = self.plan, draft.end
        after_a_note = bool(draft.symbols) and draft.symbols[-1] != REST
        if repeat := plan.repeat_at(now):
            symbol, length = draft.sounding_at(now - repeat.lag)
            if symbol != REST or after_a_note:
                return {2 * min(length, repeat.stop - now) + (symbol == REST): 1.0}
        required = self._required_onsets[bisect_right(self._required_onsets, now)]
        if (code := plan.rhythms.get(now)) and (code % 2 == 0 or after_a_note):
            return {min(code, 2 * (required - now) + code % 2): 1.0}
        return self._rhythm_rules.weights(
            now,
            required,
            may_rest=after_a_note and now not in plan.goals and now not in plan.onsets,
            rest_until=required - (required not in plan.onsets),
        )

    def _guide_rhythm(self, time: int) -> int:
        """The rhythm code of the guide's event that starts then, or 0 if none does."""
        if (guide := self._guide) is None or guide.onset[at := guide.index_at(time)] != time:
            return 0
        return int(guide.rhythm[at])

    def _weighted_rhythms(self, draft: Draft, weights: Distribution) -> Floats:
        line = self.predictor.line(draft)
        own = self.predictor.rhythms(line)
        drawn = self._warmed(np.array([own.get(code, 0) for code in weights])) + _LAST_RESORT
        drawn *= [*weights.values()]
        if self._balance:
            drawn *= self._balance.rhythm_weights(line, np.array([*weights]))
        return self._cooled(drawn)

    def forced_pitch(self, draft: Draft) -> int | None:
        """The next pitch, if a repeat brings one that the copy limit allows."""
        pitch = self._repeated_pitch(draft, draft.end)
        return None if pitch is None or not self._allowed(draft)[pitch] else pitch

    def symbol_probabilities(self, draft: Draft, length: int) -> Floats:
        """The distribution of the next pitch. It is all zeros at a dead end."""
        if (forced := self.forced_pitch(draft)) is not None:
            return np.where(forced == _PITCH, 1.0, 0.0)
        last, goal = draft.last_pitch, self.plan.goals.get(draft.end)
        weights = self._planned_weights(draft, last, goal)
        weights *= self._allowed(draft) * self._message(draft, length)
        prediction = self.predictor.pitches(draft, length)
        own = self._warmed(self._plausibility(draft, prediction) * (weights > 0))
        if self._balance:
            weights *= self._balance.pitch_weights(prediction.line)
        if self.plan.has_form and not (goal and goal.is_firm):
            own *= np.minimum(own / _IMPLAUSIBLE, 1) ** 2
        return self._cooled((own + _LAST_RESORT * nearness(last)) * weights)

    def arrives_badly(self, draft: Draft, symbol: int, length: int) -> bool:
        """Whether this next note is a goal, or starts a repeat, and the notes before miss it.

        The lookahead knows only pairs of notes, so the model may still be surprised.
        """
        repeat, goal = self.plan.repeat_at(draft.end), self.plan.goals.get(draft.end)
        if repeat and repeat.steps is not None:
            is_planned, goal = repeat.start == draft.end, None
        else:
            is_planned = goal is not None
        if not (is_planned and draft.symbols and symbol != REST and self.plan.has_form):
            return False
        if goal and goal.role == "cadence" and goal.pitch != symbol:
            return True
        prediction = self.predictor.pitches(draft, length)
        return bool(self._plausibility(draft, prediction)[symbol] < _SURPRISING)

    def would_copy(self, draft: Draft) -> NDArray[np.bool_]:
        """For each pitch, whether playing it next would break the copy limit."""
        if not self._copy_limit:
            return np.zeros(PITCHES, bool)
        recent = draft.recent_notes(self._copy_limit.limit)
        return self._copy_limit.forbidden([draft.symbols[at] for at in recent])

    def _allowed(self, draft: Draft) -> NDArray[np.bool_]:
        allowed = ~self.would_copy(draft)
        if self._copy_limit and (last := draft.last_pitch) is not None:
            allowed &= np.abs(_PITCH - last) <= 12  # Wild leaps are no way to be original.
        return allowed

    def _planned_weights(self, draft: Draft, last: int | None, goal: Goal | None) -> Floats:
        """The bar's weights, turned towards a goal, or else from or to the guide's own pitch."""
        rules, guide = self._pitch_rules, self._guide
        weights, unoriginal = rules.weights(draft.end, last), self._unoriginal(draft)
        if goal and (goal.is_firm or goal.role == "approach" or goal.pitch not in unoriginal):
            weights = np.maximum(weights, 1e-3 * weights.max()) * rules.message(goal, 0)
            weights[goal.pitch] = max(weights.max(), 1e-9) * rules.is_playable[goal.pitch]
        elif guide is not None and self.plan.quotes_guide:
            weights[guide.symbol[guide.index_at(draft.end)] == _PITCH] *= _QUOTED
        elif unoriginal:
            weights[unoriginal] *= _UNORIGINAL
        return weights

    def _plausibility(self, draft: Draft, prediction: Prediction) -> Floats:
        """The model's probabilities over its favourite's. The guide's own move is no surprise."""
        own = prediction.probabilities / prediction.probabilities.max()
        if (guide := self._guide) is not None:
            at = guide.note_onsets.searchsorted(draft.end, "right")
            if at > 1 and guide.pitches[at - 2] == draft.last_pitch:
                own[guide.pitches[at - 1]] = max(own[guide.pitches[at - 1]], _SURPRISING)
        return own

    def _repeated_pitch(self, draft: Draft, time: int) -> int | None:
        """The pitch that a repeat brings at this time, if its source has been written."""
        repeat = self.plan.repeat_at(time)
        if not repeat or repeat.steps is None or time - repeat.lag >= draft.end:
            return None
        pitch, _ = draft.sounding_at(time - repeat.lag)
        if pitch == REST or not repeat.steps:
            return None if pitch == REST else pitch
        moved = int(self._scale.take(self._scale.searchsorted(pitch) + repeat.steps, mode="clip"))
        return moved if self._pitch_rules.is_in_range[moved] else None

    def _message(self, draft: Draft, length: int) -> Floats | float:
        """Each pitch's probability of leading to the next known one, if that is near."""
        end = draft.end + length
        at = bisect_left(self._goal_onsets, end)
        if at == len(self._goal_onsets):
            return 1.0
        onset = self._goal_onsets[at]
        repeated = self._repeated_pitch(draft, onset)
        goal = self.plan.goals.get(onset) if repeated is None else Goal(repeated, "given note")
        rests_until_then = self.plan.rhythms.get(end) == 2 * (onset - end) + 1
        notes = 1 if rests_until_then else 1 + math.ceil((onset - end) / self._usual_length)
        return self._pitch_rules.message(goal, notes) if goal and notes <= LOOKAHEAD_NOTES else 1.0

    def _unoriginal(self, draft: Draft) -> list[int]:
        """The pitches that would go on copying the guide, or a repeat that should have ended."""
        if (guide := self._guide) is None or self.plan.quotes_guide:
            return []
        pitches = []
        recent = draft.recent_notes(_COPIED_NOTES)
        times = [*(draft.onsets[at] for at in recent), draft.end]
        *theirs, their_next = guide.symbol[guide.index_at(times)].tolist()
        if len(recent) == _COPIED_NOTES and theirs == [draft.symbols[at] for at in recent]:
            pitches.append(their_next)
        if (repeat := self.plan.repeat_at(draft.end - 1)) and repeat.stop == draft.end:
            pitches += [draft.sounding_at(draft.end - repeat.lag)[0]] * (repeat.steps == 0)
        return [each for each in pitches if each != REST]

    def _warmed(self, own: Floats) -> Floats:
        """A temperature above 1 flattens the model's distribution, and leaves the rules alone."""
        return (own / (own.max() or 1)) ** (1 / max(self._temperature, 1))

    def _cooled(self, weights: Floats) -> Floats:
        """As a distribution. A temperature below 1 favours what suits model and rules best."""
        if self._temperature < 1:
            sharpened = (weights / (weights.max() or 1)) ** (1 / max(self._temperature, _COLDEST))
            weights = sharpened + 1e-200 * weights  # The rest stay possible, for a dead end.
        return weights / (weights.sum() or 1)
