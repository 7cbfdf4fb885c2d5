"""The paper's replacement experiment: swap every slice of a piece for a near one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.slices import HOLDS, SIZES, SLICE_COUNT, beat_slices, slice_of, transposed
from musiclib.harmony.voicing import revoiced
from musiclib.score.model import Ints, Score
from musiclib.score.theory import Key

DEFAULT_NEIGHBOURS = 10

# A minor key has both its natural seventh and its leading note.
_SCALES = {
    "major": slice_of([0, 2, 4, 5, 7, 9, 11]),
    "minor": slice_of([0, 2, 3, 5, 7, 8, 10, 11]),
}
_MOST_NEIGHBOURS = 100
_CANDIDATES = 1000  # the commonest slices; rarer ones are mostly runs, not chords


@dataclass(frozen=True)
class Replacement:
    """The new ``score``, the slices ``before`` and ``after``, and the share of each in the key."""

    score: Score
    before: Ints
    after: Ints
    in_key_before: float
    in_key_after: float


def replace_slices(
    score: Score, embedding: Embedding, *, neighbours: int = DEFAULT_NEIGHBOURS
) -> Replacement:
    """Swap each slice for one of its ``neighbours``, voiced near the original notes."""
    before = beat_slices(score)
    (after,) = substitutes(embedding, before, [neighbours])
    shares = (share_in_key(slices, score.key) for slices in (before, after))
    return Replacement(revoiced(score, after), before, after, *shares)


def share_in_key(slices: Ints, key: Key) -> float:
    """The share of the slices' pitch classes that belong to the key's scale."""
    scale = transposed(_SCALES[key.mode], key.tonic)
    return float(SIZES[slices & scale].sum() / max(1, SIZES[slices].sum()))


def shares_in_key(
    score: Score, embedding: Embedding, neighbour_counts: Sequence[int]
) -> list[float]:
    """The share that stays in the score's key, for each number of neighbours."""
    swapped = substitutes(embedding, beat_slices(score), neighbour_counts)
    return [share_in_key(slices, score.key) for slices in swapped]


def substitutes(embedding: Embedding, slices: Ints, neighbour_counts: Sequence[int]) -> Ints:
    """The slices swapped, once for each number of neighbours. Shape (counts, slices).

    A pitch class scores by how many of the neighbours hold it, and a neighbour by the mean of its
    pitch classes. The best neighbour wins, among those with as many notes as the original if there
    are any. Silence, and a slice that has no vector, stay as they are.
    """
    if not all(1 <= count <= _MOST_NEIGHBOURS for count in neighbour_counts):
        raise MusiclibError(f"The number of neighbours must be from 1 to {_MOST_NEIGHBOURS}.")
    originals = np.unique(slices[embedding.knows(slices)])
    candidates = embedding.slices[:_CANDIDATES]
    distances = 1 - embedding.directions(originals) @ embedding.units[:_CANDIDATES].T
    distances[originals[:, None] == candidates] = np.inf
    considered = min(max(neighbour_counts), len(candidates) - 1)
    ranked = candidates[np.argsort(distances.round(6), axis=1, kind="stable")[:, :considered]]

    swaps = np.tile(np.arange(SLICE_COUNT), (len(neighbour_counts), 1))
    for swap, count in zip(swaps, neighbour_counts, strict=True):
        near = ranked[:, :count]
        notes = HOLDS[near]
        shared = (notes * notes.mean(axis=1, keepdims=True)).sum(axis=2) / SIZES[near]
        same_size = SIZES[near] == SIZES[originals, None]
        best = (shared + same_size).round(9).argmax(axis=1)
        swap[originals] = near[np.arange(len(near)), best]
    return swaps[:, slices]
