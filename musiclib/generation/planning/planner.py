"""From a recipe, a template and the notes around a gap, to the plan for filling it."""

from dataclasses import replace

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.planning.blend import blended
from musiclib.generation.planning.form import sections_of
from musiclib.generation.planning.gap import Gap
from musiclib.generation.planning.guide import Guide, guide_from
from musiclib.generation.planning.plan import Goal, Plan, ending_only, plan_from
from musiclib.generation.planning.repeats import Repeat, find_repeats
from musiclib.generation.planning.templates import Template
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.line import PITCHES
from musiclib.score.model import Ints

_NOTES_THAT_SET_A_RANGE = 16
_LONGEST_PLAIN_ENDING_TICKS = 288


def plan_for(repertoire: Repertoire, recipe: Recipe, template: Template, gap: Gap) -> Plan:
    """The plan for a gap, in the template's shape unless the model is left unaided."""
    if recipe.is_unaided:
        chain = repertoire.pitch_chain
        usual = np.repeat(np.arange(PITCHES), chain.usage * (chain.usual_weights(gap) > 0))
        plan = _plain_ending(gap, np.append(gap.given_pitches, usual))
    else:
        plan = _guided_plan(repertoire, recipe, template, gap)
    if not gap.is_followed:
        return plan
    goals = {at: goal for at, goal in plan.goals.items() if goal.role != "last note"}
    goals[gap.stop] = Goal(int(gap.after.pitches[0]), "given note")
    return replace(plan, goals=goals, onsets=plan.onsets | {gap.stop})


def _guided_plan(repertoire: Repertoire, recipe: Recipe, template: Template, gap: Gap) -> Plan:
    grid, labels = gap.grid, recipe.form_labels
    sections = sections_of(labels, grid.bars) if labels else []
    guide = guide_from(template, grid, sections)
    if not len(gap.given_pitches):
        guide = blended(guide, template, repertoire.templates, grid)
    pitches = _pitch_sample(guide.events, gap)
    events = _with_ending(gap.around(guide.events), gap, pitches)
    pitches = np.append(pitches, events.pitches[-1])
    if not recipe.has_form:
        plan = ending_only(gap, pitches, int(events.onset[-1]), int(events.symbol[-1]))
        return replace(plan, guide=events)
    starts = [each.first_bar * grid.bar for each in sections]
    plan = _within(plan_from(events, gap, pitches, _repeats_in(gap, guide, events), starts))
    for start, stop in gap.pauses:
        plan = plan.holding(start, stop)
    return replace(plan, quotes_guide=guide.is_quoted)


def _plain_ending(gap: Gap, pitches: Ints) -> Plan:
    """A last note on the last downbeat, or on the last beat if that would be all or very long."""
    grid = gap.grid
    if gap.is_followed:
        return Plan(gap, pitches, {}, {})
    onset = gap.stop - 1 - (gap.stop - 1 + grid.missing) % grid.bar
    if onset <= gap.start or grid.bar > _LONGEST_PLAIN_ENDING_TICKS:
        onset = max(gap.stop - 1 - (gap.stop - 1 + grid.missing) % grid.beat, gap.start)
    final = grid.key.tonic if gap.final is None else gap.final
    return ending_only(gap, pitches, onset, _nearest(final, np.median(pitches) - 1, gap))


def _nearest(pitch_class: int, pitch: float, gap: Gap) -> int:
    """The playable pitch of this class that is nearest to ``pitch``."""
    playable = range(max(0, -gap.shift), min(128, 128 - gap.shift))
    return min((p for p in playable if p % 12 == pitch_class), key=lambda p: abs(p - pitch))


def _pitch_sample(guide: Events, gap: Gap) -> Ints:
    """The pitches whose range and scale the new notes take: the guide's and any given ones."""
    given, own = gap.given_pitches, guide.pitches
    if len(given) >= _NOTES_THAT_SET_A_RANGE:
        suits = (given.min() - 2 <= own) & (own <= given.max() + 2) & np.isin(own % 12, given % 12)
        own = own[suits][: len(given)]
    elif len(given):
        own = np.append(own, np.arange(min(given.min(), own.min()), own.min()))
        own = own[np.isin(own % 12, guide.pitches % 12)]
    return np.concatenate([given, own])


def _with_ending(events: Events, gap: Gap, pitches: Ints) -> Events:
    """The events, ending with a note in the gap that is of the final pitch class."""
    if gap.is_followed:
        return events
    last = events.notes[-1]
    onset = max(int(events.onset[last]), gap.start)
    pitch = int(np.clip(events.symbol[last], pitches.min(), pitches.max()))
    final = pitch % 12 if gap.final is None else gap.final
    ending = _nearest(final, (2 * pitch + np.median(pitches)) / 3, gap)
    ending = pitch if pitch % 12 == final and 0 <= pitch + gap.shift < 128 else ending
    kept = events.onset < onset
    return Events.of([*events.symbol[kept], ending], [*events.onset[kept], onset], gap.stop)


def _repeats_in(gap: Gap, guide: Guide, events: Events) -> list[Repeat]:
    """The guide's repeats that lie in the gap. Given notes may not suit its last bar."""
    has_given = len(gap.given_pitches) > 0
    stop = gap.stop - gap.grid.bar * (has_given and not gap.is_followed)
    repeats = []
    for each in find_repeats(guide if has_given else replace(guide, events=events), gap.grid):
        each = replace(each, start=max(each.start, gap.start), stop=min(each.stop, stop))
        sources = gap.before.note_onsets
        is_silent = each.stop - each.lag <= gap.start and not np.any(
            (each.start - each.lag <= sources) & (sources < each.stop - each.lag)
        )
        if each.start < each.stop and not is_silent:
            is_old = gap.anew and each.start - each.lag < gap.start
            repeats.append(replace(each, steps=None) if is_old else each)
    return repeats if guide.returns else _without_echo(repeats, gap)


def _without_echo(repeats: list[Repeat], gap: Gap) -> list[Repeat]:
    """The repeats, bringing back given notes for at most half the gap, and then their rhythm."""
    allowed = (gap.stop - gap.start) // (2 * gap.grid.bar) * gap.grid.bar
    kept = []
    for each in repeats:
        if each.steps != 0 or each.stop - each.lag > gap.start:
            kept.append(each)
            continue
        cut = min(each.start + allowed, each.stop)
        allowed -= cut - each.start
        kept += [replace(each, stop=cut), replace(each, start=cut, steps=None)]
    return [each for each in kept if each.start < each.stop]


def _within(plan: Plan) -> Plan:
    """The plan without goals that are outside its range, or in the way of given notes."""
    gap, known = plan.gap, set(plan.pitches.tolist())
    near_the_end = gap.stop - gap.grid.bar * gap.is_followed
    goals = {
        onset: goal
        for onset, goal in plan.goals.items()
        if gap.start <= onset < near_the_end and goal.pitch in known
    }
    return replace(plan, goals=goals)
