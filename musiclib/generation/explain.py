"""Why this note? What the model knew, and what it expected, at one column of a tune."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.events import Events
from musiclib.generation.sampling.draft import Draft
from musiclib.generation.sampling.sampler import Sampler
from musiclib.generation.tune import Tune
from musiclib.models.line import TICKS_PER_QUARTER
from musiclib.models.protocol import Contribution
from musiclib.score.image.columns import REST
from musiclib.score.theory import as_fraction

Origin = Literal["chosen", "steered", "forced"]

_SHOWN_CANDIDATES = 8
_LEAST_SHOWN_PROBABILITY = 0.005
_SHOWN_CONTRIBUTIONS = 5
_ROLES = {
    "join": "a link to a repeat",
    "leap": "one end of a leap",
    "approach": "the way into a cadence",
    "cadence": "the end of a phrase",
}


@dataclass(frozen=True)
class OrderCounts:
    """A ``BackoffStep`` whose context is given by the names of its notes."""

    order: int
    context: tuple[str, ...]
    context_count: int
    continuation_count: int
    weight: float


@dataclass(frozen=True)
class Candidate:
    """A choice's probability from the model alone, and after the rules and the temperature."""

    name: str
    model_probability: float
    drawn_probability: float
    chosen: bool


@dataclass(frozen=True)
class Explanation:
    """How one column was chosen. Its length is drawn first, and then its symbol.

    Attributes
    ----------
    name : str
        The column as it would be typed: ``G4:1/2`` is half a quarter note of G4.
    lengths, symbols : list of Candidate
        The likeliest lengths, and the likeliest pitches. A rest has no symbols.
    orders : list of OrderCounts
        The back-off, from the longest context down.
    source_order : int
        The order of the longest context that this note follows in the training music.
    sources : list of (str, int)
        The titles of the pieces in which it does, and how often.
    contributions : list of Contribution
        For a model that mixes experts, those most in favour of the note.
    origin : str
        ``"chosen"`` by the model; ``"steered"``, if it was drawn towards a goal or away from a
        copy; or ``"forced"``, if the rules left no other pitch.
    reason : str
        A sentence or two on what the rules asked for there.
    """

    name: str
    lengths: list[Candidate]
    symbols: list[Candidate]
    orders: list[OrderCounts]
    source_order: int
    sources: list[tuple[str, int]]
    contributions: list[Contribution]
    origin: Origin
    reason: str


def explain(tune: Tune, column: int) -> Explanation:
    """Say how a column of a tune's song image was chosen.

    Parameters
    ----------
    tune : Tune
    column : int
        Counted from 0 in the image of the melody alone. It must come after any opening.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from musiclib import Recipe, Repertoire, builtin_set, compose
    >>> tune = compose(Repertoire(builtin_set("jigs")), Recipe("plain", order=2))
    >>> [each.order for each in explain(tune, 5).orders]
    [2, 1, 0]
    """
    if not tune.given_columns <= column < len(tune.events):
        raise MusiclibError(
            f"The model chose columns {tune.given_columns} to {len(tune.events) - 1} of this tune."
        )
    sampler, events = tune.sampler, tune.events
    draft = Draft.of(Events(events.symbol[:column], events.length[:column]))
    symbol, length = int(events.symbol[column]), int(events.length[column])
    line, own = sampler.predictor.pitches(draft, length)
    own_rhythms, rhythms = sampler.predictor.rhythms(line), sampler.rhythm_probabilities(draft)
    lengths = _candidates(own_rhythms, rhythms, int(events.rhythm[column]), _rhythm_name)
    symbols = []
    if symbol != REST:
        drawn = sampler.symbol_probabilities(draft, length)
        symbols = _candidates(dict(enumerate(own)), dict(enumerate(drawn)), symbol, tune.name_of)
    line = replace(line, symbol=np.append(line.symbol[:-1], symbol))
    reasons = sampler.fitted.model.explain(
        line, order=tune.recipe.order, alphabet=sampler.predictor.alphabet(line)
    )
    unseen = column + 1 - len(line)
    orders = [
        OrderCounts(
            step.order,
            tuple(
                _column_name(tune, at + unseen, length=reasons.counts_lengths)
                for at in step.context
            ),
            step.context_count,
            step.continuation_count,
            step.weight,
        )
        for step in reasons.backoff
    ]
    return Explanation(
        _column_name(tune, column, length=True),
        lengths,
        symbols,
        orders,
        reasons.source_order,
        Counter(map(tune.repertoire.title, reasons.source_pieces)).most_common(),
        list(reasons.contributions[:_SHOWN_CONTRIBUTIONS]),
        *_origin(tune, sampler, draft, symbol, length),
    )


def _quarters(ticks: int) -> str:
    return str(as_fraction(ticks / TICKS_PER_QUARTER))


def _rhythm_name(code: int) -> str:
    ticks, is_rest = divmod(code, 2)
    return _quarters(ticks) + " rest" * is_rest


def _column_name(tune: Tune, column: int, *, length: bool) -> str:
    if column < 0:
        return "start"
    name = tune.name_of(int(tune.events.symbol[column]))
    return f"{name}:{_quarters(tune.events.length[column])}" if length else name


def _origin(
    tune: Tune, sampler: Sampler, draft: Draft, symbol: int, length: int
) -> tuple[Origin, str]:
    """How free the model was to choose the event after a draft, and why."""
    now = draft.end
    grid, goal = sampler.plan.grid, sampler.plan.goals.get(now)
    has_one_length = len(sampler.rhythm_probabilities(draft)) == 1
    about_length = " The rules left only this length." * has_one_length
    if repeat := sampler.plan.repeat_at(now):
        bar = (now - repeat.lag - grid.pickup) // grid.bar + 1
        source = f"bar {bar}" if bar else "the pickup"
        if symbol in (REST, sampler.forced_pitch(draft)):
            how = ", moved along the scale" if repeat.steps and symbol != REST else ""
            return "forced", f"The form brings it back from {source}{how}."
        about_length = f" The form brings back the rhythm of {source}."
    if symbol == REST:
        if has_one_length:
            return "forced", "The plan has a rest here."
        return "chosen", "The model drew a rest, so no pitch was drawn."
    if goal and goal.role == "last note":
        return "forced", "So that the tune closes, the plan fixes all but this note’s octave."
    if np.count_nonzero(sampler.symbol_probabilities(draft, length)) == 1:
        return "forced", "The rules left only this pitch." + about_length
    if goal and goal.pitch == symbol:
        role = _ROLES.get(goal.role, f"the {goal.role}")
        return "steered", f"The plan favoured this pitch as {role}." + about_length
    favourite = int(sampler.predictor.pitches(draft, length).probabilities.argmax())
    if sampler.would_copy(draft)[favourite]:
        ruled_out = f"The copy limit ruled out {tune.name_of(favourite)}, the model’s favourite."
        return "steered", ruled_out + about_length
    return "chosen", "The model drew this pitch." + about_length


def _candidates(
    own: Mapping[int, float], drawn: Mapping[int, float], chosen: int, name: Callable[[int], str]
) -> list[Candidate]:
    """The chosen one and the likeliest others, likeliest first."""
    either = {each: max(own.get(each, 0), drawn.get(each, 0)) for each in (*own, *drawn)}
    likely = sorted(either, key=either.__getitem__, reverse=True)[:_SHOWN_CANDIDATES]
    shown = {chosen, *(each for each in likely if either[each] >= _LEAST_SHOWN_PROBABILITY)}
    candidates = (
        Candidate(name(at), float(own.get(at, 0)), float(drawn.get(at, 0)), at == chosen)
        for at in sorted(shown)
    )
    return sorted(candidates, key=lambda each: (-each.drawn_probability, -each.model_probability))
