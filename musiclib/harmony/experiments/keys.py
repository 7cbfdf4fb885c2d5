"""The paper's key experiment: do transpositions of a piece lie round the circle of fifths?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from musiclib.harmony.embedding import Embedding, unit
from musiclib.harmony.names import FIFTHS
from musiclib.harmony.slices import transposed
from musiclib.harmony.storage import shipped_file
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Key, Mode

MODES: tuple[Mode, ...] = ("major", "minor")
TARGET_CORRELATION = 0.97

_PAIRS = np.triu_indices(12, k=1)
_PAIR_STEPS = np.minimum(_PAIRS[1] - _PAIRS[0], 12 + _PAIRS[0] - _PAIRS[1])


@dataclass(frozen=True)
class KeyDistances:
    """Cosine ``distances`` (12, 12) between the keys of ``circle(mode)``."""

    mode: Mode
    distances: Floats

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
    """The 12 keys of a mode in fifths order, from C major or A minor."""
    return [Key(sharps if sharps <= 6 else sharps - 12, mode) for sharps in range(12)]


@cache
def preludes(mode: Mode) -> tuple[Ints, ...]:
    """The slices of the Well-Tempered Clavier I's 12 preludes in a mode, in C major or A minor."""
    with np.load(shipped_file("preludes")) as arrays:
        return tuple(arrays[str(key)].astype(np.int64) for key in circle(mode))


def key_centroids(embedding: Embedding, pieces: Sequence[Ints]) -> Floats:
    """The mean vector of each piece, moved up by 0 to 11 fifths. Shape (pieces, 12, size).

    The paper finds it by k-means with one cluster, which gives the mean. Slices outside the
    vocabulary are left out, or the dummy word would pull all the rare keys together.
    """
    centroids = []
    for piece in pieces:
        slices, counts = np.unique(piece, return_counts=True)
        centroids.append(
            counts / len(piece) @ embedding.lookup(transposed(slices, FIFTHS[:, None]))
        )
    return np.array(centroids)


def key_distances(
    embedding: Embedding, mode: Mode = "major", *, pieces: Sequence[Ints] | None = None
) -> KeyDistances:
    """The distance between a piece's centroids in each two keys, averaged over the pieces.

    ``pieces`` are slices in C major or A minor, by default the preludes'.
    """
    centroids = unit(key_centroids(embedding, pieces or preludes(mode)))
    return KeyDistances(mode, 1 - (centroids @ centroids.swapaxes(1, 2)).mean(axis=0))


def _ranks(values: np.ndarray) -> Floats:
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group]
