"""From a recipe and the notes around a gap, to the sampler that fills it."""

from dataclasses import dataclass, replace

import numpy as np

from musiclib.generation.constraints.pitch import PitchRules
from musiclib.generation.constraints.rhythm import RhythmRules
from musiclib.generation.copying import CopyLimit
from musiclib.generation.frame import Events, Frame
from musiclib.generation.plan import Goal, Plan, ending_only, plan_from
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampler import Sampler
from musiclib.generation.shape.blend import blended
from musiclib.generation.shape.form import sections_of
from musiclib.generation.shape.outline import Outline, outline
from musiclib.generation.shape.repeats import Repeat, find_repeats, scale_of
from musiclib.generation.shape.templates import Template
from musiclib.score.model import Ints

NO_EVENTS = Events(np.empty(0, np.int64), np.empty(0, np.int64))

_NOTES_THAT_SET_A_RANGE = 16
_LONGEST_PLAIN_ENDING_TICKS = 288


@dataclass(frozen=True, eq=False)
class Gap:
    """The stretch of a frame to fill: from the end of the events ``before`` it, up to ``stop``.

    Pitches are in C, and sound ``shift`` higher. If no note comes ``after``, the tune ends in the
    gap, on the pitch class ``final`` or else as its template does. With ``anew``, the gap brings
    back no earlier pitches, only rhythms. A note is held through each (start, stop) of ``pauses``.
    """

    frame: Frame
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
    def given_pitches(self) -> Ints:
        """The pitches on both sides."""
        return np.concatenate([self.before.pitches, self.after.pitches])

    def around(self, events: Events) -> Events:
        """A whole tune's events within the gap, between the given ones."""
        return Events.join([self.before, events.between(self.start, self.stop), self.after])


def sampler_for(repertoire: Repertoire, recipe: Recipe, template: Template, gap: Gap) -> Sampler:
    """The sampler that fills a gap, in the template's shape unless the model is left unaided."""
    frame, chain = gap.frame, repertoire.pitch_chain
    example = None
    if recipe.is_unaided:
        given = np.concatenate([gap.after.pitches, gap.before.pitches])
        weights = chain.usual_weights(frame.mode, given)
        pitches = np.append(given, np.repeat(np.arange(128), chain.usage * (weights > 0)))
        plan = _plain_ending(gap, pitches)
    else:
        labels = recipe.form_labels
        sections = sections_of(labels, frame.bars) if labels else []
        shape = outline(template, frame, sections)
        if not len(gap.given_pitches):
            shape = blended(shape, template, repertoire.templates, frame)
        pitches = _example_pitches(shape.events, gap)
        example = _with_ending(gap.around(shape.events), gap, pitches)
        pitches = np.append(pitches, example.pitches[-1])
        if recipe.has_form:
            repeats = _repeats_in(gap, shape, example)
            starts = [each.first_bar * frame.bar for each in sections]
            plan = _within(plan_from(example, frame, repeats, starts), gap, pitches)
            for start, stop in gap.pauses:
                plan = plan.holding(start, stop)
            plan = replace(plan, quotes_guide=shape.is_quoted)
            weights = chain.weights_by_bar(example, pitches, frame)
            if len(gap.after.notes):  # The last bar is free to go where the given notes do.
                weights[(gap.stop - 1 + frame.missing) // frame.bar] = chain.adapted_weights(
                    pitches
                )
        else:
            plan = ending_only(frame, int(example.onset[-1]), gap.stop, int(example.symbol[-1]))
            weights = chain.adapted_weights(pitches)
    if len(gap.after.notes):
        goals = {at: goal for at, goal in plan.goals.items() if goal.role != "last note"}
        goals[gap.stop] = Goal(int(gap.after.pitches[0]), "given note")
        plan = replace(plan, goals=goals, onsets=plan.onsets | {gap.stop})
    return Sampler(
        repertoire.fitted(recipe.melody_model),
        plan,
        RhythmRules(repertoire.length_chain(frame.bar, frame.beat), frame, example),
        PitchRules(chain, frame, weights, gap.shift),
        scale_of(pitches),
        recipe.order,
        recipe.temperature,
        CopyLimit(repertoire.melody_runs, recipe.max_copy) if recipe.max_copy else None,
    )


def _plain_ending(gap: Gap, pitches: Ints) -> Plan:
    """A last note on the last downbeat, or on the last beat if that would be all or very long."""
    frame = gap.frame
    if len(gap.after.notes):
        return Plan(frame, {}, {})
    onset = gap.stop - 1 - (gap.stop - 1 + frame.missing) % frame.bar
    if onset <= gap.start or frame.bar > _LONGEST_PLAIN_ENDING_TICKS:
        onset = max(gap.stop - 1 - (gap.stop - 1 + frame.missing) % frame.beat, gap.start)
    final = frame.key.tonic if gap.final is None else gap.final
    return ending_only(frame, onset, gap.stop, _nearest(final, np.median(pitches) - 1, gap))


def _nearest(pitch_class: int, pitch: float, gap: Gap) -> int:
    """The playable pitch of this class that is nearest to ``pitch``."""
    playable = range(max(0, -gap.shift), min(128, 128 - gap.shift))
    return min((p for p in playable if p % 12 == pitch_class), key=lambda p: abs(p - pitch))


def _example_pitches(outline_events: Events, gap: Gap) -> Ints:
    """The pitches whose range and scale the new notes take: the outline's and any given ones."""
    given, own = gap.given_pitches, outline_events.pitches
    if len(given) >= _NOTES_THAT_SET_A_RANGE:
        suits = (given.min() - 2 <= own) & (own <= given.max() + 2) & np.isin(own % 12, given % 12)
        own = own[suits][: len(given)]
    elif len(given):
        own = np.append(own, np.arange(min(given.min(), own.min()), own.min()))
        own = own[np.isin(own % 12, outline_events.pitches % 12)]
    return np.concatenate([given, own])


def _with_ending(events: Events, gap: Gap, pitches: Ints) -> Events:
    """The events, ending with a note in the gap that is of the final pitch class."""
    if len(gap.after.notes):
        return events
    last = events.notes[-1]
    onset = max(int(events.onset[last]), gap.start)
    pitch = int(np.clip(events.symbol[last], pitches.min(), pitches.max()))
    final = pitch % 12 if gap.final is None else gap.final
    ending = _nearest(final, (2 * pitch + np.median(pitches)) / 3, gap)
    ending = pitch if pitch % 12 == final and 0 <= pitch + gap.shift < 128 else ending
    kept = events.onset < onset
    return Events.of([*events.symbol[kept], ending], [*events.onset[kept], onset], gap.stop)


def _repeats_in(gap: Gap, shape: Outline, example: Events) -> list[Repeat]:
    """The outline's repeats that lie in the gap. Given notes may not suit its last bar."""
    has_given = len(gap.given_pitches) > 0
    stop = gap.stop - gap.frame.bar * (has_given and not len(gap.after.notes))
    repeats = []
    for each in find_repeats(shape if has_given else replace(shape, events=example), gap.frame):
        each = replace(each, start=max(each.start, gap.start), stop=min(each.stop, stop))
        sources = gap.before.onset[gap.before.notes]
        is_silent = each.stop - each.lag <= gap.start and not np.any(
            (each.start - each.lag <= sources) & (sources < each.stop - each.lag)
        )
        if each.start < each.stop and not is_silent:
            is_old = gap.anew and each.start - each.lag < gap.start
            repeats.append(replace(each, steps=None) if is_old else each)
    return repeats


def _within(plan: Plan, gap: Gap, pitches: Ints) -> Plan:
    """The plan without goals that are outside its range, or in the way of given notes."""
    known = set(pitches.tolist())
    near_the_end = gap.stop - gap.frame.bar * bool(len(gap.after.notes))
    goals = {
        onset: goal
        for onset, goal in plan.goals.items()
        if gap.start <= onset < near_the_end and goal.pitch in known
    }
    return replace(plan, goals=goals)
