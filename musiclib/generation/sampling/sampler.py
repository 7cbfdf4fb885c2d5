"""The distributions that a tune's events are drawn from: a model's, in view of the plan."""

import math
from bisect import bisect_left, bisect_right
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from musiclib.generation.copying import CopyLimit
from musiclib.generation.planning.plan import Goal, Plan
from musiclib.generation.planning.repeats import Repeat, scale_of
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling.balance import pitch_balance, rhythm_balance
from musiclib.generation.sampling.draft import UNCHOSEN, Draft
from musiclib.generation.sampling.pitch import LOOKAHEAD_NOTES, PitchRules, nearness
from musiclib.generation.sampling.rhythm import RhythmRules
from musiclib.models.line import PITCHES, Line
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

JOLT = 0.05  # a pitch is a jolt under this share of the probability of the model's favourite

_LAST_RESORT = 1e-7  # the weight of what the model does not predict, beside its favourite's 1
_OCTAVE = 12
_COLDEST = 0.02
_CONTEXT_EVENTS = 128  # the model sees at least this many, and under twice as many
_SHADOWED_NOTES = 5  # after so many of the guide's own notes in a row, its next one is unlikely
_UNORIGINAL, _QUOTED = 0.1, 4.0
_GUIDE_ODDS = 2.5  # of taking the guide's own length, rather than asking the model
_IMPLAUSIBLE = 0.02  # beside the model's favourite; the rules cannot promote a pitch under this


class Sampler:
    """A fitted model, a plan, and the rules that lead from the one to the other.

    An event's length is drawn first, and then its pitch. Each is drawn from the model's
    distribution times the rules' weights, unless the plan fixes it or repeats an earlier one.
    """

    def __init__(self, repertoire: Repertoire, recipe: Recipe, plan: Plan):
        grid = plan.grid
        self.fitted, self.plan = repertoire.fitted(recipe.melody_model), plan
        self.order, self.temperature = recipe.order, recipe.temperature
        self.rhythm_rules = RhythmRules(
            repertoire.length_chain(grid.bar, grid.beat), grid, plan.guide
        )
        self.pitch_rules = PitchRules(repertoire.pitch_chain, plan)
        self.scale = scale_of(plan.pitches)
        self.copy_limit = (
            CopyLimit(repertoire.melody_runs, recipe.max_copy) if recipe.max_copy else None
        )
        self._guide = plan.guide if plan.has_form else None

        self._repeat_starts = [each.start for each in plan.repeats]
        edges = (time for each in plan.repeats for time in (each.start, each.stop))
        self._required_onsets = sorted({*plan.onsets, *plan.rhythms, *plan.goals, *edges, grid.end})
        repeated = (each.start for each in plan.repeats if each.steps is not None)
        self._goal_onsets = sorted({*plan.goals, *repeated})

    def repeat_at(self, time: int) -> Repeat | None:
        """The repeat that is under way at a time."""
        at = bisect_right(self._repeat_starts, time) - 1
        return self.plan.repeats[at] if at >= 0 and time < self.plan.repeats[at].stop else None

    def alphabet(self, line: Line) -> Ints:
        """The candidates for the last symbol: those of the training music and the tune so far."""
        earlier = line.symbol[:-1]
        return _union(self.fitted.symbols, earlier[earlier != REST])

    def next_line(self, draft: Draft, length: int = 0) -> Line:
        """What the model sees: the latest events, and one more whose symbol is not yet chosen."""
        first = max(len(draft.symbols) // _CONTEXT_EVENTS - 1, 0) * _CONTEXT_EVENTS
        symbols, onsets = [*draft.symbols[first:], UNCHOSEN], [*draft.onsets[first:], draft.end]
        return self.plan.grid.line(symbols, onsets, draft.end + length)

    def model_rhythms(self, line: Line) -> dict[int, float]:
        """The model's distribution of the line's last ``rhythm_codes``."""
        alphabet = _union(self.fitted.rhythms, line.rhythm[:-1])
        [own] = self.fitted.model.predict_rhythms(
            line, order=self.order, alphabet=alphabet, first=len(line) - 1
        )
        return dict(zip(alphabet.tolist(), own.tolist(), strict=True))

    def model_symbols(self, line: Line) -> Floats:
        """The model's distribution of the line's last pitch, given its length."""
        own, alphabet = np.zeros(PITCHES), self.alphabet(line)
        [own[alphabet]] = self.fitted.model.predict_symbols(
            line, order=self.order, alphabet=alphabet, first=len(line) - 1
        )
        return own

    def rhythm_probabilities(self, draft: Draft) -> dict[int, float]:
        """The distribution that the next event's rhythm code is drawn from."""
        plan, now = self.plan, draft.end
        required = self._required_onsets[bisect_right(self._required_onsets, now)]
        after_a_note = bool(draft.symbols) and draft.symbols[-1] != REST
        if repeat := self.repeat_at(now):
            symbol, length = draft.sounding_at(now - repeat.lag)
            if symbol != REST or after_a_note:
                return {2 * min(length, repeat.stop - now) + (symbol == REST): 1.0}
        if (code := plan.rhythms.get(now)) and (code % 2 == 0 or after_a_note):
            return {min(code, 2 * (required - now) + code % 2): 1.0}
        weights = self.rhythm_rules.weights(
            now,
            required,
            may_rest=after_a_note and now not in plan.goals and now not in plan.onsets,
            rest_until=required - (required not in plan.onsets),
        )
        if len(weights) == 1:
            return dict.fromkeys(weights, 1.0)
        line = self.next_line(draft)
        own = self.model_rhythms(line)
        drawn = self._warmed(np.array([own.get(code, 0) for code in weights])) + _LAST_RESORT
        drawn *= [*weights.values()]
        if (guide := self._guide) is not None:
            codes, at = np.array([*weights]), guide.index_at(now)
            drawn *= rhythm_balance(guide, line, codes)
            is_guides = (codes == guide.rhythm[at]) & (guide.onset[at] == now)
            drawn += _GUIDE_ODDS * drawn.sum() * is_guides
        drawn = self._cooled(drawn)
        return dict(zip(weights, (drawn / drawn.sum()).tolist(), strict=True))

    def symbol_probabilities(self, draft: Draft, length: int) -> Floats:
        """The distribution that the next pitch is drawn from. It is all zeros at a dead end."""
        last = next((draft.symbols[at] for at in draft.recent_notes(1)), None)
        allowed = ~self.would_copy(draft)
        if self.copy_limit and last is not None:  # Wild leaps are no way to be original.
            allowed &= np.abs(np.arange(PITCHES) - last) <= _OCTAVE
        repeated = self.repeated_pitch(draft, draft.end)
        goal = self.plan.goals.get(draft.end)
        if repeated is not None and allowed[repeated]:
            return (np.arange(PITCHES) == repeated).astype(float)

        weights = self.pitch_rules.weights(draft.end, last)
        unoriginal = self._unoriginal(draft)
        if goal and (goal.is_firm or goal.role == "approach" or goal.pitch not in unoriginal):
            weights = np.maximum(weights, 1e-3 * weights.max()) * self.pitch_rules.message(goal, 0)
            weights[goal.pitch] = (
                max(weights.max(), 1e-9) * self.pitch_rules.is_playable[goal.pitch]
            )
        elif (guide := self._guide) is not None and self.plan.quotes_guide:
            weights *= np.where(
                np.arange(PITCHES) == guide.symbol[guide.index_at(draft.end)], _QUOTED, 1
            )
        else:
            weights[unoriginal] *= _UNORIGINAL
        weights *= allowed * self._message(draft, length)
        line = self.next_line(draft, length)
        if self._guide is not None:
            weights *= pitch_balance(self._guide, line)
        own = self._warmed(self.plausibility(line) * (weights > 0))
        if self._guide is not None and not (goal and goal.is_firm):
            own *= np.minimum(own / _IMPLAUSIBLE, 1) ** 2
        drawn = self._cooled((own + _LAST_RESORT * nearness(last)) * weights)
        return drawn / (drawn.sum() or 1)

    def would_copy(self, draft: Draft) -> NDArray[np.bool_]:
        """For each pitch, whether playing it next would break the copy limit."""
        if not self.copy_limit:
            return np.zeros(PITCHES, bool)
        recent = draft.recent_notes(self.copy_limit.limit)
        return self.copy_limit.forbidden(np.array([draft.symbols[at] for at in recent], np.int64))

    def plausibility(self, line: Line) -> Floats:
        """The model's probabilities over its favourite's. The guide's own move is no jolt."""
        own = self.model_symbols(line)
        own /= own.max()
        if (guide := self._guide) is not None and len(pitches := line.note_symbols) > 1:
            at = guide.onset[guide.notes].searchsorted(line.onset[-1], "right")
            if at > 1 and guide.pitches[at - 2] == pitches[-2]:
                own[guide.pitches[at - 1]] = max(own[guide.pitches[at - 1]], JOLT)
        return own

    def repeated_pitch(self, draft: Draft, time: int) -> int | None:
        """The pitch that a repeat brings at this time, if its source has been written."""
        repeat = self.repeat_at(time)
        if not repeat or repeat.steps is None or time - repeat.lag >= draft.end:
            return None
        pitch, _ = draft.sounding_at(time - repeat.lag)
        if pitch == REST or not repeat.steps:
            return None if pitch == REST else pitch
        moved = int(self.scale.take(self.scale.searchsorted(pitch) + repeat.steps, mode="clip"))
        return moved if self.pitch_rules.in_range(moved) else None

    def _message(self, draft: Draft, length: int) -> Floats | float:
        """Each pitch's probability of leading to the next known one, if that is near."""
        end = draft.end + length
        at = bisect_left(self._goal_onsets, end)
        if at == len(self._goal_onsets):
            return 1.0
        onset = self._goal_onsets[at]
        repeated = self.repeated_pitch(draft, onset)
        goal = self.plan.goals.get(onset) if repeated is None else Goal(repeated, "given note")
        rests_until_then = self.plan.rhythms.get(end) == 2 * (onset - end) + 1
        notes = 1 if rests_until_then else 1 + math.ceil((onset - end) / max(self._usual_length, 1))
        return self.pitch_rules.message(goal, notes) if goal and notes <= LOOKAHEAD_NOTES else 1.0

    @cached_property
    def _usual_length(self) -> int:
        guide = self._guide
        return round(self.fitted.mean_length if guide is None else np.median(guide.length))

    def _unoriginal(self, draft: Draft) -> list[int]:
        """The pitches that would go on copying the guide, or a repeat that should have ended."""
        if (guide := self._guide) is None or self.plan.quotes_guide:
            return []
        pitches = []
        recent = draft.recent_notes(_SHADOWED_NOTES)
        times = [*(draft.onsets[at] for at in recent), draft.end]
        *theirs, their_next = guide.symbol[guide.index_at(times)].tolist()
        if len(recent) == _SHADOWED_NOTES and theirs == [draft.symbols[at] for at in recent]:
            pitches.append(their_next)
        if (repeat := self.repeat_at(draft.end - 1)) and repeat.stop == draft.end:
            pitches += [draft.sounding_at(draft.end - repeat.lag)[0]] * (repeat.steps == 0)
        return [each for each in pitches if each != REST]

    def _warmed(self, own: Floats) -> Floats:
        """A temperature above 1 flattens the model's distribution, and leaves the rules alone."""
        return (own / (own.max() or 1)) ** (1 / max(self.temperature, 1))

    def _cooled(self, drawn: Floats) -> Floats:
        """One below 1 favours what suits both best. The rest stay possible, for a dead end."""
        power = 1 / np.clip(self.temperature, _COLDEST, 1)
        return (drawn / (drawn.max() or 1)) ** power + 1e-200 * drawn


def _union(known: Ints, more: Ints) -> Ints:
    """The values in either array, in rising order. All are small and none is negative."""
    return np.flatnonzero(np.bincount(np.concatenate([known, more])))
