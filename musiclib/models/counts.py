"""The counting core that every model shares: what followed each context, and how often.

A context is a 64-bit hash, so fitting is one sort an order and a look-up is a binary search.
Arrays of contexts are shaped (orders, models, notes), with 0 where there is no such context.

The probabilities are PPM's (Cleary and Witten 1984; Begleiter, El-Yaniv and Yona 2004) in its
blended form (Bunton 1997): each order assigns a share, and the rest escapes to the next shorter.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from musiclib.models.registry import MAX_ORDER
from musiclib.progress import with_checkpoints
from musiclib.score.model import Floats, Ints

Hashes = NDArray[np.uint64]

RECENT_NOTES = 256  # how far back a short-term memory reaches


def scramble(values: ArrayLike) -> Hashes:
    """Integers spread evenly over 64 bits, by the finaliser of SplitMix64."""
    bits = np.atleast_1d(values).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


_LAG_FACTORS = scramble(np.arange(MAX_ORDER) + 1000) | np.uint64(1)


def add_up(index: Ints, amounts: NDArray, size: int) -> Floats:
    """The total of the amounts at each index from 0 up to ``size``."""
    return np.asarray(np.bincount(index, amounts, size), np.float64)


def contexts(latest: Hashes, place: Ints, order: int, *, given: Hashes | int = 1) -> Hashes:
    """Every note's contexts, from order 0 up: (order + 1, models, notes).

    ``latest`` (models, notes) is the newest symbol before each note, and at a piece's first
    note a mark for the start. ``place`` is each note's index in its piece: no context reaches
    into the piece before. ``given`` is known at every order.
    """
    found = np.zeros((order + 1, *latest.shape), np.uint64)
    found[0] = given
    for lag in range(min(order, len(place))):
        longer = found[lag + 1, ..., lag:]
        np.multiply(latest[..., : len(place) - lag], _LAG_FACTORS[lag], out=longer)
        longer += found[lag, ..., lag:]
        longer *= place[lag:] >= lag
    return found


@dataclass(frozen=True)
class Continuations:
    """Continuation counts. Each entry says that ``symbol`` followed ``context`` ``count`` times.

    ``context`` indexes the flattened array of contexts, whose shape is ``shape``.
    """

    shape: tuple[int, ...]
    context: Ints
    symbol: Ints
    count: NDArray[np.integer]


class CountTable:
    """A long-term memory: how often each symbol followed each context in the training music.

    ``rows`` gives each model's contexts (orders, notes) and the symbols (notes) that followed
    them, which run from 0 to ``symbols``. An entry packs model, order, context and symbol into
    one integer, and the entries are kept sorted.
    """

    def __init__(self, rows: Iterable[tuple[Hashes, Ints]], *, models: int, symbols: int):
        self._row_bits = np.uint64((models * (MAX_ORDER + 1)).bit_length())
        self._symbol_mask = np.uint64((1 << symbols.bit_length()) - 1)
        entries, counts = [], []
        for model, (orders, symbol) in enumerate(with_checkpoints(rows)):
            for order, context in enumerate(orders):
                packed = self._pack(np.uint64(model * (MAX_ORDER + 1) + order), context)
                packed |= symbol.view(np.uint64)
                packed = packed[context != 0]
                packed.sort()
                first = np.ones(len(packed) + 1, bool)
                np.not_equal(packed[1:], packed[:-1], out=first[1:-1])
                edges = np.flatnonzero(first)
                entries.append(packed[edges[:-1]])
                counts.append(np.diff(edges).astype(np.int32))
        self._entries, self._counts = np.concatenate(entries), np.concatenate(counts)

    def _pack(self, row: Hashes | np.uint64, context: Hashes) -> Hashes:
        packed = context >> self._row_bits
        packed &= ~self._symbol_mask
        packed |= row << (np.uint64(64) - self._row_bits)
        return packed

    def continuations(self, asked: Hashes) -> Continuations:
        """What followed these contexts, which are (orders, models, notes)."""
        live = np.flatnonzero(asked)
        order, model = np.divmod(live // asked.shape[2], asked.shape[1])
        low = self._pack((model * (MAX_ORDER + 1) + order).view(np.uint64), asked.ravel()[live])
        rising = low.argsort()  # the searches are several times quicker in this order
        live, low = live[rising], low[rising]
        starts = self._entries.searchsorted(low)
        sizes = self._entries.searchsorted(low | self._symbol_mask, side="right") - starts
        entry = np.repeat(starts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        symbol = (self._entries[entry] & self._symbol_mask).view(np.int64)
        return Continuations(asked.shape, np.repeat(live, sizes), symbol, self._counts[entry])


def recent_continuations(piece: Hashes, symbols: Ints, first: int) -> Continuations:
    """A short-term memory: what followed each note's contexts earlier in the same piece.

    ``piece`` is (orders, models, notes) and ``symbols`` (models, notes). The answer is for the
    notes from ``first`` on, and none of them sees its own symbol or a later one.
    """
    asked = piece[..., first:]
    rows = np.flatnonzero(asked.any(axis=-1))
    past = piece.reshape(-1, piece.shape[-1])[rows]
    age = np.arange(first, past.shape[1])[:, None] - np.arange(past.shape[1])
    wanted = np.where(past[:, first:], past[:, first:], 1)
    same = (wanted[:, :, None] == past[:, None, :]) & ((age > 0) & (age <= RECENT_NOTES))
    query, earlier = np.divmod(np.flatnonzero(same), past.shape[1])
    row, note = np.divmod(query, asked.shape[-1])
    row = rows[row]
    pairs = (row * asked.shape[-1] + note) << 32 | symbols[row % len(symbols), earlier]
    pairs, count = np.unique(pairs, return_counts=True)
    return Continuations(asked.shape, pairs >> 32, pairs & 0xFFFFFFFF, count)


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

    mass: Floats
    context_count: Floats
    weight: Floats
    escape_mass: Floats


def blend(counts: Continuations, escape: ArrayLike) -> Blend:
    """Blend the orders, longest first.

    A context's escape count is ``escape`` times its number of distinct continuations. PPM's
    method C has 1, and more than that trusts a rare context less.
    """
    size = math.prod(counts.shape)
    total = add_up(counts.context, counts.count, size).reshape(counts.shape)
    distinct = np.bincount(counts.context, minlength=size).reshape(counts.shape)
    per_count = 1 / np.maximum(total + np.multiply(escape, distinct), 1)
    escaped = np.cumprod((1 - total * per_count)[::-1], axis=0)[::-1]
    per_count[:-1] *= escaped[1:]
    mass = per_count.ravel()[counts.context] * counts.count
    return Blend(mass, total, per_count * total, escaped[0])
