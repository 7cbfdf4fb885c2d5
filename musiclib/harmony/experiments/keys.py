"""The key experiment of Chuan et al. (2018): do transpositions lie round the circle of fifths?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from musiclib.harmony.embedding import Embedding, unit
from musiclib.harmony.names import FIFTHS, check_mode
from musiclib.harmony.slices import transposed
from musiclib.harmony.storage import EmbeddingLike, load_embedding, shipped_file
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Key, Mode

_PAIRS = np.triu_indices(12, k=1)
_PAIR_STEPS = np.minimum(_PAIRS[1] - _PAIRS[0], 12 + _PAIRS[0] - _PAIRS[1])


@dataclass(frozen=True, repr=False)
class KeyDistances:
    """Cosine ``distances`` (12, 12) between the keys of ``circle(mode)``."""

    mode: Mode
    distances: Floats

    def __repr__(self) -> str:
        return f"<KeyDistances, {self.mode} keys: rank correlation {self.correlation:.3f}>"

    @property
    def correlation(self) -> float:
        """Spearman's correlation with steps round the circle, over the 66 pairs of keys.

        The steps tie, so distances that do not tie can reach 0.985 at most.
        """
        distances = self.distances[_PAIRS].round(5)
        if not np.ptp(distances) > 0:
            return float("nan")
        return float(np.corrcoef(_ranks(distances), _ranks(_PAIR_STEPS))[0, 1])


def circle(mode: Mode) -> list[Key]:
    """List the 12 keys of a mode.

    Parameters
    ----------
    mode : {"major", "minor"}

    Returns
    -------
    list of Key
        In fifths from C major or A minor.
    """
    return [Key(sharps if sharps <= 6 else sharps - 12, mode) for sharps in range(12)]


@cache
def preludes(mode: Mode) -> tuple[Ints, ...]:
    """Load the slices of the Well-Tempered Clavier I's 12 preludes in a mode.

    Parameters
    ----------
    mode : {"major", "minor"}

    Returns
    -------
    tuple of ndarray of int
        Each moved to C major or A minor, in the order of ``circle(mode)``.
    """
    with np.load(shipped_file("preludes")) as arrays:
        return tuple(arrays[str(key)].astype(np.int64) for key in circle(mode))


def key_centroids(embedding: Embedding, pieces: Sequence[Ints]) -> Floats:
    """Average each piece's vectors, after moving it up by 0 to 11 fifths.

    The paper uses k-means with one cluster, which gives the mean. Slices outside the vocabulary are
    left out, or the dummy word would pull all the rare keys together.

    Parameters
    ----------
    embedding : Embedding
    pieces : sequence of ndarray of int
        Slices.

    Returns
    -------
    ndarray, shape (pieces, 12, size)
    """
    centroids = []
    for piece in pieces:
        slices, counts = np.unique(piece, return_counts=True)
        centroids.append(
            counts / len(piece) @ embedding.lookup(transposed(slices, FIFTHS[:, None]))
        )
    return np.array(centroids)


def key_distances(
    embedding: EmbeddingLike, mode: Mode = "major", *, pieces: Sequence[Ints] | None = None
) -> KeyDistances:
    """Measure the distance between a piece's centroids in each two keys, averaged over pieces.

    Parameters
    ----------
    embedding : Embedding, name or path
        As ``load_embedding`` takes it.
    mode : {"major", "minor"}
    pieces : ndarray of int, or a sequence of them, optional
        Each piece's slices, in C major or A minor. By default, the preludes'.

    Returns
    -------
    KeyDistances

    Examples
    --------
    >>> key_distances("overlap", "minor")
    <KeyDistances, minor keys: rank correlation 1.000>
    """
    check_mode(mode)
    if pieces is None or not len(pieces):
        pieces = preludes(mode)
    elif np.ndim(pieces[0]) == 0:
        pieces = [np.asarray(pieces)]
    centroids = unit(key_centroids(load_embedding(embedding), pieces))
    return KeyDistances(mode, 1 - (centroids @ centroids.swapaxes(1, 2)).mean(axis=0))


def _ranks(values: np.ndarray) -> Floats:
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group]
