"""Filling a stretch of a plan event by event, and taking back what leads nowhere."""

from collections import Counter

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.sampling.draft import UNCHOSEN, Draft
from musiclib.generation.sampling.sampler import JOLT, Sampler
from musiclib.models.jobs import Progress
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats

_RETRIES, _REDRAWN_EVENTS = 2, 4  # after a jolt
_SYMBOLS_TRIED = 20
_DEAD_ENDS = 300  # without getting any further
# The search stops once it has thrown this many events away, which bounds its work. It counts
# events rather than seconds, so that a recipe has the same result on any machine.
_MOST_DISCARDED_EVENTS = 1500


def fill(sampler: Sampler, random: np.random.Generator, advance: Progress) -> Events | None:
    """The events up to the end of the plan's gap, or None if the search gives up.

    A dead end takes back earlier events, and so does a jolt.
    ``advance`` is called with the share filled.
    """
    gap = sampler.plan.gap
    draft = Draft.of(gap.before)
    untried: list[list[int]] = []  # for each new event, with the next to try at the end
    dead_ends = discarded = furthest = 0
    retries: Counter[int] = Counter()
    while draft.end < gap.stop:
        advance((draft.end - gap.start) / (gap.stop - gap.start))
        length, candidates = _draw(sampler, draft, random)
        draft.add(UNCHOSEN, length)
        untried.append(candidates)
        if draft.end > furthest:
            dead_ends, furthest = 0, draft.end
        while not untried[-1]:
            draft.take_back()
            untried.pop()
            dead_ends, discarded = dead_ends + 1, discarded + 1
            if not untried or dead_ends > _DEAD_ENDS or discarded > _MOST_DISCARDED_EVENTS:
                return None
        draft.symbols[-1] = untried[-1].pop()
        if retries[draft.onsets[-1]] < _RETRIES and _is_a_jolt(sampler, draft):
            retries[draft.onsets[-1]] += 1
            for _ in range(min(_REDRAWN_EVENTS, len(untried))):
                draft.take_back()
                untried.pop()
    return draft.events()


def _is_a_jolt(sampler: Sampler, draft: Draft) -> bool:
    """Whether the last note is a goal, or starts a repeat, and the notes before miss it.

    The lookahead knows only pairs of notes, so the model may still find it a shock.
    """
    *symbols, symbol = draft.symbols
    *onsets, onset = draft.onsets
    repeat = sampler.repeat_at(onset)
    is_repeated = repeat is not None and repeat.steps is not None
    goal = None if is_repeated else sampler.plan.goals.get(onset)
    is_known = goal or (repeat and is_repeated and repeat.start == onset)
    if not (is_known and onset and symbol != REST and sampler.plan.has_form):
        return False
    if goal and goal.role == "cadence" and goal.pitch != symbol:
        return True
    line = sampler.next_line(Draft(symbols, onsets, onset), draft.end - onset)
    return bool(sampler.plausibility(line)[symbol] < JOLT)


def _draw(sampler: Sampler, draft: Draft, random: np.random.Generator) -> tuple[int, list[int]]:
    """The next event's length, and its symbols in the reverse of the order to try them."""
    rhythms = sampler.rhythm_probabilities(draft)
    length, is_rest = divmod([*rhythms][_ranked(np.array([*rhythms.values()]), random)[-1]], 2)
    if is_rest:
        return length, [REST]
    return length, _ranked(sampler.symbol_probabilities(draft, length), random)


def _ranked(probabilities: Floats, random: np.random.Generator) -> list[int]:
    """Choices drawn without replacement by the Gumbel-max trick. The first drawn comes last."""
    possible = np.flatnonzero(probabilities)
    keys = np.log(probabilities[possible]) + random.gumbel(size=len(probabilities))[possible]
    return possible[np.argsort(keys)[-_SYMBOLS_TRIED:]].tolist()
