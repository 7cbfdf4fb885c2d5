"""The counting core that every model shares: what followed each context, and how often.

A context is a 64-bit hash, so fitting is one sort an order. Several models, such as the viewpoints
of one system, are counted and looked up together.

The probabilities are PPM's (Cleary and Witten 1984; Begleiter, El-Yaniv and Yona 2004) in its
blended form (Bunton 1997): each order assigns a share, and the rest escapes to the next shorter.
"""

import math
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

RECENT_NOTES = 256  # how far back a short-term memory reaches

_TIME_BITS = 12  # a short-term memory is given fewer notes than this can number


def hash_factors(count: int, *, seed: int) -> Hashes:
    """Odd random numbers, for multiply-shift hashing (Dietzfelbinger et al. 1997)."""
    return np.array([Random(seed + at).getrandbits(64) | 1 for at in range(count)], np.uint64)


_LAG_FACTORS = hash_factors(MAX_ORDER, seed=0)


def _add_up(index: Ints, amounts: Floats32, size: int) -> Floats32:
    """The total of the amounts at each index from 0 up to ``size``."""
    totals = np.zeros(size, np.float32)
    np.add.at(totals, index, amounts)
    return totals


def _ranges(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The members of several ranges end to end, and the number of the range that each is from."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    members = (starts + sizes - np.cumsum(sizes))[owner]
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
            bits = max(len(packed).bit_length() - 1, 1)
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
        entry, query = _ranges(starts, self._directory[1:][bucket.ravel()] - starts)
        symbol, count = self._entries[entry], self._counts[entry]
        symbol ^= self._pack(row.view(np.uint64), asked.hashes).ravel()[query]
        found = np.flatnonzero((symbol <= self._symbol_mask) & (count > 0))
        context = asked.flat_indices()[query[found]]
        return Continuations(asked.shape, context, symbol[found].view(np.int64), count[found])


def recent_continuations(piece: Contexts, symbols: Ints, first: int) -> Continuations:
    """A short-term memory: what followed each note's contexts earlier in the same piece.

    ``symbols`` is (models, notes). The answer is for the notes from ``first`` on, and none of
    them sees its own symbol or a later one.
    """
    asked, symbols = piece.since(first), symbols[piece.model]
    if asked.shape[2] == 1:
        query, symbol, count = _count_before_last(piece.hashes, symbols)
    else:
        query, symbol, count = _count_in_windows(piece.hashes, symbols, first)
    return Continuations(asked.shape, asked.flat_indices()[query], symbol, count.astype(np.float32))


def _count_before_last(hashes: Hashes, symbols: Ints) -> tuple[Ints, Ints, Ints]:
    """The row, symbol and count of each continuation of the last note's contexts."""
    recent, last = slice(-1 - RECENT_NOTES, -1), hashes[:, -1:]
    same = hashes[:, recent] == np.where(last, last, 1)
    pairs = (np.arange(len(hashes))[:, None] << 32 | symbols[:, recent])[same]
    pairs, count = np.unique(pairs, return_counts=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, count


def _count_in_windows(hashes: Hashes, symbols: Ints, first: int) -> tuple[Ints, Ints, Ints]:
    """The same for many notes, by a sweep. The first array indexes ``hashes[:, first:]``, flat.

    Once the occurrences are sorted by context and time, those that remember one of them are a
    range. So a symbol's count steps up where such a range starts, and down where it stops.
    """
    notes, time_mask = hashes.shape[1], np.uint64((1 << _TIME_BITS) - 1)
    keys = np.sort(hashes & ~time_mask | np.arange(notes, dtype=np.uint64), axis=1)
    time, context = (keys & time_mask).view(np.int64).ravel(), keys & ~time_mask
    is_new = context == 0
    is_new[:, :1] = True
    is_new[:, 1:] |= context[:, 1:] != context[:, :-1]
    row = np.repeat(np.arange(len(hashes)), notes)
    clock = np.cumsum(is_new) * (notes + RECENT_NOTES) + time
    recurs = np.flatnonzero(~is_new.ravel()[1:])
    stops = clock.searchsorted(clock[recurs] + RECENT_NOTES, side="right")

    is_asked = time >= first
    asked_before = np.append(0, np.cumsum(is_asked))
    symbol = symbols[row[recurs], time[recurs]] << 32
    steps = np.sort(
        [symbol | asked_before[recurs + 1] << 1 | 1, symbol | asked_before[stops] << 1], None
    )
    count, place = np.cumsum(2 * (steps & 1) - 1)[:-1], (steps & 0xFFFFFFFF) >> 1
    occurrence, step = _ranges(place[:-1], np.diff(place) * (count > 0))
    query = (row * (notes - first) + time - first)[is_asked]
    return query[occurrence], (steps >> 32)[step], count[step]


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
    escapes = _add_up(counts.context, np.full_like(counts.count, escape), size).reshape(
        counts.shape
    )
    per_count = 1 / np.maximum(total + escapes, 1)
    escaped = np.maximum(escapes * per_count, total == 0)
    for order in reversed(range(len(total) - 1)):
        escaped[order] *= escaped[order + 1]
    per_count[:-1] *= escaped[1:]
    mass = per_count.ravel()[counts.context] * counts.count
    return Blend(mass, total, per_count * total, escaped[0])
