"""Why this note? What the model knew, and what it expected, at one column of a tune."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.tune import Tune
from musiclib.models.line import TICKS_PER_QUARTER
from musiclib.models.protocol import Contribution
from musiclib.score.image.columns import REST, as_fraction
from musiclib.score.model import Floats

_SHOWN_CANDIDATES = 8
_LEAST_SHOWN_PROBABILITY = 0.005
_SHOWN_CONTRIBUTIONS = 5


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
        The likeliest lengths, and the likeliest pitches or chords. A rest has no symbols.
    orders : list of OrderCounts
        The back-off, from the longest context down.
    source_order : int
        The order of the longest context that this note follows in the training music.
    sources : list of (str, int)
        The titles of the pieces in which it does, and how often.
    contributions : list of Contribution
        For a model that mixes experts, those most in favour of the note.
    """

    name: str
    lengths: list[Candidate]
    symbols: list[Candidate]
    orders: list[OrderCounts]
    source_order: int
    sources: list[tuple[str, int]]
    contributions: list[Contribution]


def explain(tune: Tune, column: int) -> Explanation:
    """Say how a column of a tune's song image was chosen.

    Parameters
    ----------
    tune : Tune
    column : int
        Counted from 0. It must come after any opening.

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
    if not tune.given_columns <= column < len(tune.line):
        raise MusiclibError(
            f"The model chose columns {tune.given_columns} to {len(tune.line) - 1} of this tune."
        )
    sampler, draft = tune.sampler, tune.line[: column + 1]
    reasons = sampler.fitted.model.explain(
        draft, order=tune.recipe.order, alphabet=sampler.alphabet(draft)
    )
    lengths = _candidates(*sampler.rhythm_probabilities(draft), draft.rhythm[-1], _rhythm_name)
    symbols = []
    if (symbol := draft.symbol[-1]) != REST:
        symbols = _candidates(*sampler.symbol_probabilities(draft), symbol, sampler.rules.name)
    orders = [
        OrderCounts(
            step.order,
            tuple(_column_name(tune, at, length=reasons.counts_lengths) for at in step.context),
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
    )


def _quarters(ticks: int) -> str:
    return str(as_fraction(ticks / TICKS_PER_QUARTER))


def _rhythm_name(code: int) -> str:
    ticks, is_rest = divmod(code, 2)
    return _quarters(ticks) + " rest" * is_rest


def _column_name(tune: Tune, column: int, *, length: bool) -> str:
    if column < 0:
        return "start"
    symbol = int(tune.line.symbol[column])
    name = "rest" if symbol == REST else tune.sampler.rules.name(symbol)
    return f"{name}:{_quarters(tune.line.length[column])}" if length else name


def _candidates(
    own: Floats, drawn: Floats, chosen: int, name: Callable[[int], str]
) -> list[Candidate]:
    """The chosen one and the likeliest others, likeliest first."""
    either = np.maximum(own, drawn)
    likely = np.flatnonzero(either >= _LEAST_SHOWN_PROBABILITY)
    shown = {int(chosen), *likely[np.argsort(-either[likely])[:_SHOWN_CANDIDATES]].tolist()}
    return [
        Candidate(name(at), float(own[at]), float(drawn[at]), at == int(chosen))
        for at in sorted(shown, key=lambda at: (-drawn[at], -own[at]))
    ]
