"""Filling a plan's gap event by event, and taking back what leads nowhere."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.sampling.draft import Draft
from musiclib.generation.sampling.sampler import Sampler
from musiclib.progress import Progress
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats

_RETRIES, _REDRAWN_EVENTS = 2, 4  # when a planned note is badly approached
_SYMBOLS_TRIED = 20
_DEAD_ENDS = 300  # without getting any further
# The search stops once it has thrown this many events away, which bounds its work. It counts
# events rather than seconds, so that a recipe has the same result on any machine.
_MOST_DISCARDED_EVENTS = 1500


class _Choice(NamedTuple):
    """An event's length, and the symbols left to try there, with the next at the end."""

    length: int
    untried: list[int]
    is_repeated: bool = False


def fill(sampler: Sampler, random: np.random.Generator, advance: Progress) -> Events | None:
    """The events up to the end of the plan's gap, or None if the search gives up.

    A dead end takes back earlier events, and so does a planned note that they lead to badly.
    ``advance`` is called with the share filled.
    """
    gap = sampler.plan.gap
    draft = Draft.of(gap.before)
    choices: list[_Choice] = []
    dead_ends = discarded = furthest = 0
    retries: Counter[int] = Counter()
    while draft.end < gap.stop:
        advance((draft.end - gap.start) / (gap.stop - gap.start))
        choices.append(_draw(sampler, draft, random))
        if draft.end + choices[-1].length > furthest:
            dead_ends, furthest = 0, draft.end + choices[-1].length
        while not choices[-1].untried:
            choices.pop()
            dead_ends, discarded = dead_ends + 1, discarded + 1
            if not choices or dead_ends > _DEAD_ENDS or discarded > _MOST_DISCARDED_EVENTS:
                return None
            draft.take_back()
        symbol, length = choices[-1].untried.pop(), choices[-1].length
        latest = choices[-_REDRAWN_EVENTS:]
        may_retry = retries[draft.end] < _RETRIES and not all(each.is_repeated for each in latest)
        if may_retry and sampler.arrives_badly(draft, symbol, length):
            retries[draft.end] += 1
            del choices[-_REDRAWN_EVENTS:]
            for _ in latest[1:]:
                draft.take_back()
        else:
            draft.add(symbol, length)
    return draft.events()


def _draw(sampler: Sampler, draft: Draft, random: np.random.Generator) -> _Choice:
    length, is_rest = divmod(sampler.draw_rhythm(draft, random), 2)
    if is_rest:
        return _Choice(length, [REST])
    if (pitch := sampler.forced_pitch(draft)) is not None:
        return _Choice(length, [pitch], is_repeated=True)
    return _Choice(length, _ranked(sampler.symbol_probabilities(draft, length), random))


def _ranked(probabilities: Floats, random: np.random.Generator) -> list[int]:
    """Choices drawn without replacement by the Gumbel-max trick. The first drawn comes last."""
    [possible] = probabilities.nonzero()
    keys = np.log(probabilities[possible]) + random.gumbel(size=len(possible))
    return possible[keys.argsort()[-_SYMBOLS_TRIED:]].tolist()
