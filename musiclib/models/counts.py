"""The counting core that every model shares: what followed each context, and how often.

A context is a 64-bit hash, so fitting is one sort an order. Several models, such as the viewpoints
of one system, are counted and looked up together.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from random import Random
from typing import Self

import numpy as np
from numpy.typing import NDArray

from musiclib.models.registry import MAX_ORDER
from musiclib.progress import with_checkpoints
from musiclib.score.model import Ints

Hashes = NDArray[np.uint64]
Floats32 = NDArray[np.float32]
Share = tuple[NDArray[np.int32], Floats32]  # some entries of a table, and a part of their counts


def hash_factors(count: int, *, seed: int) -> Hashes:
    """Odd random numbers, for multiply-shift hashing (Dietzfelbinger et al. 1997)."""
    return np.array([Random(seed + at).getrandbits(64) | 1 for at in range(count)], np.uint64)


_LAG_FACTORS = hash_factors(MAX_ORDER, seed=0)


def expand_ranges(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The members of several ranges end to end, and the number of the range that each is from."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    members = (starts + sizes - np.cumsum(sizes)).take(owner)
    members += np.arange(len(members))
    return members, owner


@dataclass(frozen=True)
class Contexts:
    """The ``hashes`` (rows, notes) of each note's contexts, with 0 where it has none.

    Each row is one ``order`` of one ``model``, among so many ``models``.
    """

    hashes: Hashes
    order: Ints
    model: Ints
    models: int

    @classmethod
    def of(cls, latest: Hashes, place: Ints, orders: Ints, *, given: Hashes) -> Self:
        """The contexts from order 0 up to each model's own in ``orders``.

        ``latest`` (models, notes) is the newest symbol before each note, and at a piece's first
        note a mark for the start. ``place`` is each note's index in its piece: no context reaches
        into the piece before. ``given`` is a hash of what is known at every order.
        """
        deepest_first = np.argsort(-orders, kind="stable")
        reaches = np.arange(max(orders.max(), 0) + 1)[:, None] <= orders[deepest_first]
        order, rank = reaches.nonzero()
        hashes = np.zeros((len(order), len(place)), np.uint64)
        latest, (row, *counts) = latest[deepest_first], reaches.sum(axis=1).tolist()
        shorter = hashes[:row] = given[deepest_first[:row]]
        for lag, count in enumerate(counts[: len(place)]):
            longer = hashes[row : row + count]
            np.multiply(latest[:count, : len(place) - lag], _LAG_FACTORS[lag], longer[:, lag:])
            longer += shorter[:count]
            shorter, row = longer, row + count
        early = np.flatnonzero(place < len(counts))
        hashes[:, early] *= place[early] + 1 >= order[:, None]
        return cls(hashes, order, deepest_first[rank], len(orders))

    def since(self, first: int) -> Self:
        """Those of the notes from ``first`` on."""
        return replace(self, hashes=self.hashes[:, first:])

    @property
    def shape(self) -> tuple[int, int, int]:
        """(orders, models, notes)"""
        return int(self.order.max(initial=0)) + 1, self.models, self.hashes.shape[1]

    def flat_indices(self) -> Ints:
        """Where each of the flattened hashes lies in a flattened array of that ``shape``."""
        notes = self.hashes.shape[1]
        return (
            ((self.order * self.models + self.model) * notes)[:, None] + np.arange(notes)
        ).ravel()


@dataclass(frozen=True)
class Continuations:
    """Continuation counts. Each entry says that ``symbol`` followed ``context`` ``count`` times.

    ``context`` indexes a flattened array whose ``shape`` is (orders, models, notes).
    """

    shape: tuple[int, int, int]
    context: Ints
    symbol: Ints
    count: Floats32


class CountTable:
    """A long-term memory: how often each symbol followed each context in the training music.

    ``models`` gives each model's contexts and the symbols (notes) that followed them, which run
    from 0 to ``symbols``. An entry packs model, order, context and symbol into one integer. The
    entries are kept sorted, and a directory of each row's leading bits makes them a hash table.
    """

    def __init__(self, each_model: Iterable[tuple[Contexts, Ints]], *, models: int, symbols: int):
        self._row_bits = np.uint64((models * (MAX_ORDER + 1)).bit_length())
        self._symbol_mask = np.uint64((1 << symbols.bit_length()) - 1)
        self._first_bucket = np.zeros(models * (MAX_ORDER + 1), np.int64)
        self._bucket_shift = np.full(models * (MAX_ORDER + 1), 63, np.uint64)
        entries, counts, sizes = [], [], [np.zeros(1, np.int32)]
        for row, packed, count in self._count(each_model):
            bits = max(len(packed).bit_length(), 1)
            self._first_bucket[row] = sum(map(len, sizes)) - 1
            self._bucket_shift[row] = 64 - bits
            bucket = (packed << self._row_bits) >> self._bucket_shift[row]
            sizes.append(np.bincount(bucket.view(np.int64), minlength=2**bits).astype(np.int32))
            entries.append(packed)
            counts.append(count)
        self._entries, self._counts = np.concatenate(entries), np.concatenate(counts)
        self._directory = np.cumsum(np.concatenate(sizes), dtype=np.int32)

    def _count(
        self, each_model: Iterable[tuple[Contexts, Ints]]
    ) -> Iterator[tuple[int, Hashes, Floats32]]:
        """Each row's number, entries and counts."""
        for model, (contexts, symbol) in enumerate(with_checkpoints(each_model)):
            for order, hashes in enumerate(contexts.hashes):
                row = model * (MAX_ORDER + 1) + order
                packed = self._pack(np.uint64(row), hashes)
                packed |= symbol.view(np.uint64)
                packed = packed[hashes != 0]
                packed.sort()
                first = np.ones(len(packed) + 1, bool)
                np.not_equal(packed[1:], packed[:-1], out=first[1:-1])
                edges = first.nonzero()[0]
                yield row, packed[edges[:-1]], (edges[1:] - edges[:-1]).astype(np.float32)

    def _pack(self, row: Hashes | np.uint64, hashes: Hashes) -> Hashes:
        packed = hashes >> self._row_bits
        packed &= ~self._symbol_mask
        packed |= row << (np.uint64(64) - self._row_bits)
        return packed

    def share_of(self, part: Self) -> Share:
        """What the music that ``part`` has counted, which this table has too, adds to this one."""
        return self._entries.searchsorted(part._entries).astype(np.int32), part._counts

    def without(self, shares: Iterable[Share]) -> Self:
        """The table as if it had never counted some of its music."""
        rest = copy(self)
        rest._counts = self._counts.copy()
        for entries, counts in shares:
            np.subtract.at(rest._counts, entries, counts)
        return rest

    def continuations(self, asked: Contexts) -> Continuations:
        """What followed these contexts."""
        row = (asked.model * (MAX_ORDER + 1) + asked.order)[:, None]
        bucket = (asked.hashes >> self._bucket_shift[row]).view(np.int64) + self._first_bucket[row]
        starts = self._directory[bucket.ravel()]
        entry, query = expand_ranges(starts, self._directory[1:][bucket.ravel()] - starts)
        symbol, count = self._entries.take(entry), self._counts.take(entry)
        symbol ^= self._pack(row.view(np.uint64), asked.hashes).take(query)
        found = np.flatnonzero((symbol <= self._symbol_mask) & (count > 0))
        context = asked.flat_indices().take(query[found])
        return Continuations(asked.shape, context, symbol[found].view(np.int64), count[found])
