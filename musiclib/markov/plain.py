"""The plain model: one variable-order Markov chain over symbols, as in the article."""

from collections.abc import Sequence

import numpy as np

from musiclib.markov.counts import CountTable, Followers, Hashes, contexts, scramble
from musiclib.score.model import Ints

START = -1  # comes before a piece's first symbol


class PlainModel:
    """Counts of what followed every context up to ``order``, never across the end of a piece.

    Symbols are integers from 0. ``given`` has one more integer for each symbol, which is part of
    its context at every order.

    >>> model = PlainModel([np.array([1, 2, 3]), np.array([1, 2, 4, 1, 2, 3])], order=2)
    >>> after = model.next_followers(np.array([1, 2]), order=2)
    >>> after.symbol[after.context == 2].tolist(), after.count[after.context == 2].tolist()
    ([3, 4], [2, 1])
    """

    def __init__(self, pieces: Sequence[Ints], order: int, *, given: Sequence[Ints] = ()):
        symbols = np.concatenate(pieces, dtype=np.int64)
        found = _contexts(pieces, order, np.concatenate(given) if given else 0)
        self._table = CountTable([(found[:, 0], symbols)], models=1, symbols=int(symbols.max()))

    def followers(self, pieces: Sequence[Ints], order: int) -> Followers:
        """What followed the contexts of every symbol of these pieces."""
        return self._table.followers(_contexts(pieces, order, 0))

    def next_followers(self, so_far: Ints, order: int, *, given: int = 0) -> Followers:
        """What followed the contexts that end ``so_far``. An entry's context is its order."""
        recent = np.append(so_far[-(order + 1) :], 0)
        return self._table.followers(_contexts([recent], order, given)[..., -1:])


def _contexts(pieces: Sequence[Ints], order: int, given: Ints | int) -> Hashes:
    sizes = np.array([len(each) for each in pieces])
    place = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    latest = np.where(place, np.roll(np.concatenate(pieces), 1), START)
    return contexts(scramble(latest)[None], place, order, given=scramble(given))
