"""From counts to probabilities, and from a prediction back to the training pieces behind it.

The probabilities are PPM's (Cleary and Witten 1984; Begleiter, El-Yaniv and Yona 2004) in its
blended form (Bunton 1997): each order assigns a share, and the rest escapes to the next shorter.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musiclib.models.counts import Continuations, Floats32
from musiclib.models.protocol import BackoffStep, Reasons
from musiclib.score.model import Ints

START = -1  # comes before a piece's first symbol

_LEAST_ESCAPE_MASS = 1e-25  # so that float32 never rounds a probability to 0


@dataclass(frozen=True)
class Blend:
    """Continuation counts turned into probability.

    Attributes
    ----------
    mass : ndarray, shape (entries,)
        The probability that each entry of the ``Continuations`` adds to its symbol.
    context_count : ndarray, shape (orders, models, notes)
        How often each context occurred.
    weight : ndarray, shape (orders, models, notes)
        The share of the probability that each context assigns.
    escape_mass : ndarray, shape (models, notes)
        The share that escapes even order 0.
    """

    mass: Floats32
    context_count: Floats32
    weight: Floats32
    escape_mass: Floats32


def blend(counts: Continuations, escape: float) -> Blend:
    """Blend the orders, longest first.

    A context's escape count is ``escape`` times its number of distinct continuations. PPM's
    method C has 1, and more than that trusts a rare context less.
    """
    size = math.prod(counts.shape)
    total = _add_up(counts.context, counts.count, size).reshape(counts.shape)
    escapes = _add_up(counts.context, np.float32(escape), size).reshape(counts.shape)
    per_count = 1 / np.maximum(total + escapes, 1)
    escaped = np.maximum(escapes * per_count, total == 0)
    for order in reversed(range(len(total) - 1)):
        escaped[order] *= escaped[order + 1]
    np.maximum(escaped, _LEAST_ESCAPE_MASS, out=escaped)
    per_count[:-1] *= escaped[1:]
    mass = per_count.take(counts.context) * counts.count
    return Blend(mass, total, per_count * total, escaped[0])


def _add_up(index: Ints, amounts: Floats32 | np.float32, size: int) -> Floats32:
    """The total of the amounts at each index from 0 up to ``size``."""
    totals = np.zeros(size, np.float32)
    np.add.at(totals, index, amounts)
    return totals


def trace_backoff(
    counts: Continuations,
    escape: float,
    sequence: Ints,
    training: Sequence[Ints],
    *,
    note_events: Ints | None = None,
) -> Reasons:
    """The back-off that predicted a sequence's last symbol, and where training has that symbol.

    Parameters
    ----------
    counts : Continuations
        What followed the last symbol's contexts. Only the first model's counts are read.
    escape : float
        As for ``blend``.
    sequence, training
        The piece so far and the training pieces, as the symbols that were counted.
    note_events : ndarray, optional
        For a sequence of pitches alone, the index of each one's event in the line.
    """
    blended = blend(counts, escape)
    hits = counts.count * (counts.symbol == sequence[-1])
    continued = np.bincount(counts.context, hits, blended.weight.size).reshape(counts.shape)
    events = np.arange(len(sequence)) if note_events is None else note_events
    history = [START, *events[:-1].tolist()]
    steps = tuple(
        BackoffStep(
            order,
            tuple(history[len(history) - order :]),
            int(blended.context_count[order, 0, 0]),
            int(continued[order, 0, 0]),
            float(blended.weight[order, 0, 0]),
        )
        for order in reversed(range(min(counts.shape[0], len(history) + 1)))
    )
    return Reasons(steps, note_events is None, *_sources(sequence, training, steps[0].order))


def _sources(sequence: Ints, training: Sequence[Ints], order: int) -> tuple[int, tuple[int, ...]]:
    """The highest order whose context led to the last symbol, and the piece of each such time."""
    joined = np.concatenate([np.append(START, each) for each in training])
    ends = np.cumsum([len(each) + 1 for each in training])
    longest, places = 0, np.flatnonzero(joined == sequence[-1])
    for lag, symbol in enumerate(np.append(START, sequence)[-2::-1][:order].tolist(), 1):
        longer = places[joined[places - lag] == symbol]
        if not len(longer):
            break
        longest, places = lag, longer
    return longest, tuple(ends.searchsorted(places, side="right").tolist())
