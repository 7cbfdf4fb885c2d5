"""Prediction by partial matching on the columns of song images: the article's model."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np

from musiclib.models.backoff import START, blend, trace_backoff
from musiclib.models.counts import Contexts, Continuations, CountTable, Floats32, hash_factors
from musiclib.models.folds import outside
from musiclib.models.line import LONGEST_TICKS, Line, rhythm_codes
from musiclib.models.protocol import Reasons
from musiclib.models.registry import Memory
from musiclib.models.short_term import RECENT_NOTES, recent_continuations
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

_LENGTHS = LONGEST_TICKS + 1
_ESCAPE = 1  # method C
_NOTHING_GIVEN = hash_factors(1, seed=100)[None]
_BLOCK_EVENTS = 256  # predicted at once, so that a long piece takes little memory


class SequenceCounts:
    """Counts of what followed every context up to ``order``, never across the end of a piece.

    Pieces are arrays of integers from 0.

    >>> counts = SequenceCounts([np.array([1, 2, 3]), np.array([1, 2, 4, 1, 2, 3])], order=2)
    >>> after = counts.continuations(np.array([1, 2, 0]), order=2, first=2)
    >>> after.symbol[after.context == 2].tolist(), after.count[after.context == 2].tolist()
    ([3, 4], [2.0, 1.0])
    """

    def __init__(self, pieces: Sequence[Ints], order: int):
        symbols = np.concatenate(pieces, dtype=np.int64)
        sizes = np.array([len(each) for each in pieces])
        place = np.arange(len(symbols)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        found = _contexts(np.roll(symbols, 1), place, order)
        self._table = CountTable([(found, symbols)], models=1, symbols=int(symbols.max()))

    def continuations(self, piece: Ints, order: int, *, first: int = 0) -> Continuations:
        """What followed the contexts of each of a piece's symbols from ``first`` on."""
        place = np.arange(max(0, first - order), len(piece))
        contexts = _contexts(piece[place - 1], place, order)
        return self._table.continuations(contexts.since(first - place[0]))


def _contexts(previous: Ints, place: Ints, order: int) -> Contexts:
    latest = np.where(place, previous, START).view(np.uint64)[None]
    return Contexts.of(latest, place, np.array([order]), given=_NOTHING_GIVEN)


def event_codes(line: Line) -> Ints:
    """One number for each event's symbol and length together."""
    return (line.symbol - REST) * _LENGTHS + line.length


class MelodyPPM:
    """One variable-order Markov chain on whole events, with escape method C.

    It is a ``MelodyModel``, and has no weights to learn. As fitted, it has only long-term memory.
    Given both memories, it averages their distributions.
    """

    # The share of its probability that a symbol keeps at a length other than the one counted.
    # It was chosen on Essen folk songs that no benchmark reports on.
    _OTHER_LENGTH = 0.1

    def __init__(self, lines: Sequence[Line], max_order: int):
        self._memory: Memory = "long"
        self._pieces = [event_codes(each) for each in lines]
        self._counts = SequenceCounts(self._pieces, max_order)
        self._distinct_lengths = len(np.unique(np.concatenate([each.length for each in lines])))

    @classmethod
    def fit(cls, lines: Sequence[Line], *, max_order: int) -> Self:
        return cls(lines, max_order)

    @classmethod
    def fit_folds(
        cls, lines: Sequence[Line], folds: Sequence[Sequence[int]], *, max_order: int
    ) -> Iterator[Self]:
        return (cls(outside(fold, lines), max_order) for fold in folds)

    def with_memory(self, memory: Memory) -> Self:
        other = copy(self)
        other._memory = memory
        return other

    def predict_rhythms(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        def distributions(counts: Continuations, _lengths: Ints) -> Floats:
            blended = blend(counts, _ESCAPE)
            symbol, length = np.divmod(counts.symbol, _LENGTHS)
            rhythm = rhythm_codes(length, symbol + REST == REST)
            return _distributions(counts, rhythm, blended.mass, blended.escape_mass[0], alphabet)

        return self._predict(line, order, first, distributions)

    def predict_symbols(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        def distributions(counts: Continuations, lengths: Ints) -> Floats:
            blended = blend(counts, _ESCAPE)
            symbol, length = np.divmod(counts.symbol, _LENGTHS)
            symbol += REST
            same_length = length == lengths[counts.context % counts.shape[-1]]
            mass = blended.mass * np.where(same_length, 1, self._OTHER_LENGTH) * (symbol != REST)
            escape_mass = blended.escape_mass[0] / self._distinct_lengths
            return _distributions(counts, symbol, mass, escape_mass, alphabet)

        return self._predict(line, order, first, distributions)[line.symbol[first:] != REST]

    def _predict(
        self,
        line: Line,
        order: int,
        first: int,
        distributions: Callable[[Continuations, Ints], Floats],
    ) -> Floats:
        """The mean over the memories of what ``distributions`` makes of counts and true lengths."""
        blocks = []
        for start in range(first, len(line), _BLOCK_EVENTS):
            so_far, memories = line[: start + _BLOCK_EVENTS], []
            if self._memory != "short":
                memories.append(self._continuations(so_far, order, start))
            if self._memory != "long":
                memories.append(self._recent_continuations(so_far, order, start))
            each = [distributions(counts, so_far.length[start:]) for counts in memories]
            blocks.append(sum(each[1:], each[0]) / len(each))
        return np.concatenate(blocks)

    def explain(self, line: Line, *, order: int, alphabet: Ints) -> Reasons:
        counts = self._continuations(line, order, len(line) - 1)
        return trace_backoff(counts, _ESCAPE, event_codes(line), self._pieces)

    def _continuations(self, line: Line, order: int, first: int) -> Continuations:
        return self._counts.continuations(event_codes(line), order, first=first)

    def _recent_continuations(self, line: Line, order: int, first: int) -> Continuations:
        start = max(0, first - order - RECENT_NOTES)
        codes, place = event_codes(line), np.arange(start, len(line))
        found = _contexts(codes[place - 1], place, order)
        return recent_continuations(found, codes[None, start:], first - start)


def _distributions(
    counts: Continuations, outcome: Ints, mass: Floats32, escape_mass: Floats32, alphabet: Ints
) -> Floats:
    """Distributions (events, alphabet) from each entry's outcome and mass.

    Each event's escape mass is spread evenly, and outcomes outside the alphabet are dropped.
    """
    events, size = counts.shape[-1], len(alphabet)
    slot = np.minimum(alphabet.searchsorted(outcome), size - 1)
    cell = counts.context % events * size + slot
    totals = np.bincount(cell, mass * (alphabet[slot] == outcome), events * size)
    totals = totals.reshape(events, size) + escape_mass[:, None].astype(float) / size
    return totals / totals.sum(axis=1, keepdims=True)
