"""What comes next: how often each chord follows a slice, which word2vec is never told."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from musiclib.harmony.analysis.analyse import analyse_harmony
from musiclib.harmony.names import chord_name, implied_key, parse_chord
from musiclib.harmony.slices import SLICE_COUNT, beat_slices, transposed
from musiclib.harmony.storage import shipped_file
from musiclib.score.model import Ints, Score

_TRANSPOSITIONS = np.arange(12)


@dataclass(frozen=True)
class Successor:
    """A chord's slice and name, and the share of cases in which it came next."""

    slice: int
    name: str
    probability: float

    def __repr__(self) -> str:
        return f"<Successor {self.name}: {self.probability:.0%}>"


def count_successors(scores: Iterable[Score]) -> Ints:
    """Count, for the slice of each chord's every beat, the chord that the analysis finds next.

    A slice counts once while its chord lasts. Keys are pooled: each pair is moved to where its
    first slice is the smallest number.

    Returns
    -------
    ndarray of int, shape (pairs, 3)
        A slice, the next chord's slice, and their count.
    """
    pairs = []
    for score in scores:
        chords = np.array([b.chord.slice if b.chord else 0 for b in analyse_harmony(score).beats])
        slices, chords = beat_slices(score)[chords > 0], chords[chords > 0]
        is_new = np.diff(chords, prepend=0) != 0
        next_run = is_new.cumsum()
        has_next = next_run < next_run[-1]
        run, first = np.divmod(np.unique((SLICE_COUNT * next_run + slices)[has_next]), SLICE_COUNT)
        up = transposed(first[:, None], _TRANSPOSITIONS).argmin(axis=1)
        pairs.append(SLICE_COUNT * transposed(first, up) + transposed(chords[is_new][run], up))
    distinct, counts = np.unique(np.concatenate(pairs), return_counts=True)
    return np.column_stack([*np.divmod(distinct, SLICE_COUNT), counts])


def next_chords(chord: str | int, *, count: int = 6) -> list[Successor]:
    """List the chords that most often follow a slice, in the music that our embeddings learned.

    Parameters
    ----------
    chord : str or int
        A name such as ``"G7"``, or a slice.
    count : int

    Returns
    -------
    list of Successor
        Commonest first, and spelled for the key that the chord implies. Empty for a slice
        that the music never has.

    Examples
    --------
    >>> [each.name for each in next_chords("G7", count=2)]
    ['C', 'Cm']
    """
    slice_ = parse_chord(chord)
    moved = transposed(slice_, _TRANSPOSITIONS)
    _, chords, counts = (table := _shipped_counts())[table[:, 0] == moved.min()].T
    totals = np.zeros(SLICE_COUNT)
    for up in np.flatnonzero(moved == moved.min()):  # more than one, for a symmetrical slice
        np.add.at(totals, transposed(chords, -up), counts)
    totals[slice_] = 0
    commonest = np.argsort(-totals, kind="stable")[: min(count, np.count_nonzero(totals))]
    return [
        Successor(each, chord_name(each, implied_key(slice_)), float(totals[each] / totals.sum()))
        for each in commonest.tolist()
    ]


@cache
def _shipped_counts() -> Ints:
    with np.load(shipped_file("successors")) as file:
        return file["counts"].astype(np.int64)
