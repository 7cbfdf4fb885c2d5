"""Tracing a count-based prediction back through its orders to the training pieces."""

from collections.abc import Sequence

import numpy as np

from musiclib.models.counts import Continuations, blend
from musiclib.models.protocol import BackoffStep, Reasons
from musiclib.score.model import Ints

START = -1  # comes before a piece's first symbol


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
