"""The replacement experiment of Chuan et al. (2018): swap every slice for a near one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.realization import revoiced
from musiclib.harmony.slices import HOLDS, SIZES, SLICE_COUNT, beat_slices, slice_of, transposed
from musiclib.harmony.storage import EmbeddingLike, load_embedding
from musiclib.score.io.read import read_score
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


@dataclass(frozen=True, repr=False)
class Replacement:
    """A piece with its slices replaced.

    Attributes
    ----------
    score : Score
    before, after : ndarray of int, shape (beats,)
        The old slices and the new.
    in_key_before, in_key_after : float
        The share of their pitch classes that belong to the home key.
    """

    score: Score
    before: Ints
    after: Ints
    in_key_before: float
    in_key_after: float

    def __repr__(self) -> str:
        shares = f"{self.in_key_before:.0%} in key before and {self.in_key_after:.0%} after"
        return f"<Replacement: {len(self.before):,} beats, {shares}>"


def replace_slices(
    score: Score | StrPath,
    embedding: EmbeddingLike = "ours",
    *,
    neighbours: int = DEFAULT_NEIGHBOURS,
) -> Replacement:
    """Swap each slice of a piece for a near one, voiced close to the original notes.

    The piece keeps its rhythm, meters, tempo changes and dynamics.

    Parameters
    ----------
    score : Score or path
    embedding : Embedding, name or path
        As ``load_embedding`` takes it.
    neighbours : int
        How many of the nearest slices are considered, from 1 to 100.

    Returns
    -------
    Replacement

    Examples
    --------
    >>> triad = Score.from_notes([(0, 1, 60), (0, 1, 64), (0, 1, 67)])
    >>> replace_slices(triad, "overlap", neighbours=1).score.pitch.tolist()
    [58, 60, 64, 67]
    """
    score = read_score(score)
    before = beat_slices(score)
    (after,) = substitutes(load_embedding(embedding), before, [neighbours])
    shares = (share_in_key(slices, score.key) for slices in (before, after))
    return Replacement(revoiced(score, after), before, after, *shares)


def share_in_key(slices: Ints, key: Key | str) -> float:
    """Measure the share of the slices' pitch classes that belong to a key's scale.

    Parameters
    ----------
    slices : ndarray of int
    key : Key or str
        A minor key's scale has both its natural seventh and its leading note.

    Returns
    -------
    float

    Examples
    --------
    >>> share_in_key(np.array([slice_of([0, 1])]), "C major")
    0.5
    """
    key = Key.parse(key)
    scale = transposed(_SCALES[key.mode], key.tonic)
    return float(SIZES[slices & scale].sum() / max(1, SIZES[slices].sum()))


def shares_in_key(
    score: Score, embedding: Embedding, neighbour_counts: Sequence[int]
) -> list[float]:
    """Measure how much of a piece stays in its key when its slices are replaced.

    Returns
    -------
    list of float
        A share for each number of neighbours.
    """
    swapped = substitutes(embedding, beat_slices(score), neighbour_counts)
    return [share_in_key(slices, score.key) for slices in swapped]


def substitutes(embedding: Embedding, slices: Ints, neighbour_counts: Sequence[int]) -> Ints:
    """Choose a substitute for each slice from among its nearest neighbours.

    A pitch class scores by how many of the neighbours hold it, and a neighbour by the mean of its
    pitch classes. The best neighbour wins, among those with as many notes as the original if there
    are any. Silence, and a slice that has no vector, stay as they are.

    Parameters
    ----------
    embedding : Embedding
    slices : ndarray of int, shape (beats,)
    neighbour_counts : sequence of int
        Each number of neighbours to consider.

    Returns
    -------
    ndarray of int, shape (counts, beats)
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
