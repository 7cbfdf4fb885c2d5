"""The paper's chord experiment: how far is each triad from the tonic?"""

from dataclasses import dataclass

import numpy as np

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.names import triad
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Mode

# Degrees of the major scale, in either mode: the relative major of a minor key is ♭III.
_DEGREES = ("I", "♭II", "II", "♭III", "III", "IV", "♯IV", "V", "♭VI", "VI", "♭VII", "VII")
NUMERALS = (*_DEGREES, *(degree.lower() for degree in _DEGREES))

# The major test is the paper's. The minor one is ours, and mirrors it: the dominant, subdominant
# and relative against three triads from outside the key.
NEAR: dict[Mode, tuple[str, ...]] = {"major": ("V", "IV", "vi"), "minor": ("V", "iv", "♭III")}
FAR: dict[Mode, tuple[str, ...]] = {"major": ("♭III", "♭II", "v"), "minor": ("vi", "♭ii", "III")}

_TIE = 1e-5


@dataclass(frozen=True)
class ChordDistances:
    """Cosine ``distances`` (tonic's pitch class, numeral), NaN where a triad has no vector."""

    mode: Mode
    distances: Floats

    @property
    def margins(self) -> Floats:
        """For each tonic, the nearest of the far chords less the farthest of the near ones."""
        near, far = ([NUMERALS.index(each) for each in group[self.mode]] for group in (NEAR, FAR))
        return self.distances[:, far].min(axis=1) - self.distances[:, near].max(axis=1)

    @property
    def passes(self) -> np.ndarray:
        """For each tonic, whether every near chord is nearer than every far one. A tie fails."""
        return self.margins > _TIE

    @property
    def keys_passed(self) -> int:
        """In how many of the 12 keys the test passes."""
        return int(self.passes.sum())


def numeral_triads(tonic: int) -> Ints:
    """The slice that each of ``NUMERALS`` stands for above a tonic's pitch class."""
    roots = tonic + np.arange(12)
    return np.concatenate([triad(roots, "major"), triad(roots, "minor")])


def chord_distances(embedding: Embedding, mode: Mode = "major") -> ChordDistances:
    """The distance from each of the 12 tonics of a mode to all 24 triads."""
    tonics = embedding.directions(triad(np.arange(12), mode))
    others = embedding.directions([numeral_triads(tonic) for tonic in range(12)])
    return ChordDistances(mode, 1 - np.einsum("td,tnd->tn", tonics, others, dtype=float))
