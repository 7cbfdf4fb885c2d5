"""Short-term memory: what followed each context earlier in the same piece."""

import numpy as np

from musiclib.models.counts import Contexts, Continuations, Hashes, expand_ranges
from musiclib.score.model import Ints

RECENT_NOTES = 256  # how far back it reaches

_TIME_BITS = 12  # enough to number those notes and the ones that are asked about


def recent_continuations(piece: Contexts, symbols: Ints, first: int) -> Continuations:
    """What followed each note's contexts among the recent notes before it.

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
    # A step packs its symbol, its place among the occurrences asked about, and 1 if it is up.
    ups, downs = symbol | asked_before[recurs + 1] << 1 | 1, symbol | asked_before[stops] << 1
    steps = np.sort(np.append(ups, downs))
    count, place = np.cumsum(2 * (steps & 1) - 1)[:-1], (steps & 0xFFFFFFFF) >> 1
    occurrence, step = expand_ranges(place[:-1], np.diff(place) * (count > 0))
    query = (row * (notes - first) + time - first)[is_asked]
    return query[occurrence], (steps >> 32)[step], count[step]
