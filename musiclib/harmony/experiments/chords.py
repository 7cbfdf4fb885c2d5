"""The chord experiment of Chuan et al. (2018): how far is each triad from the tonic?"""

from dataclasses import dataclass

import numpy as np

from musiclib.harmony.names import check_mode, triad
from musiclib.harmony.storage import EmbeddingLike, load_embedding
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Key, Mode, spell

# Degrees of the major scale, in either mode: the relative major of a minor key is ♭III.
_DEGREES = ("I", "♭II", "II", "♭III", "III", "IV", "♯IV", "V", "♭VI", "VI", "♭VII", "VII")
NUMERALS = (*_DEGREES, *(degree.lower() for degree in _DEGREES))

# The major test is the paper's. The minor one is ours, and mirrors it: the dominant, subdominant
# and relative against three triads from outside the key.
NEAR: dict[Mode, tuple[str, ...]] = {"major": ("V", "IV", "vi"), "minor": ("V", "iv", "♭III")}
FAR: dict[Mode, tuple[str, ...]] = {"major": ("♭III", "♭II", "v"), "minor": ("vi", "♭ii", "III")}

_TIE = 1e-5  # distances closer than this are equal, up to rounding


@dataclass(frozen=True, repr=False)
class ChordDistances:
    """The distance from each tonic of a mode to every triad.

    A key passes if its ``NEAR`` chords are all nearer the tonic than its ``FAR`` ones.

    Attributes
    ----------
    mode : {"major", "minor"}
    distances : ndarray, shape (12, 24)
        Cosine distances, by the tonic's pitch class and then in the order of ``NUMERALS``. They are
        NaN where a triad has no vector.
    """

    mode: Mode
    distances: Floats

    @property
    def margins(self) -> Floats:
        """For each tonic, the nearest far chord's distance less the farthest near chord's."""
        near, far = ([NUMERALS.index(each) for each in group[self.mode]] for group in (NEAR, FAR))
        return self.distances[:, far].min(axis=1) - self.distances[:, near].max(axis=1)

    @property
    def passes(self) -> np.ndarray:
        """For each tonic, whether every near chord is nearer than every far one."""
        return self.margins > _TIE

    @property
    def keys_passed(self) -> int:
        """In how many of the 12 keys the test passes."""
        return int(self.passes.sum())

    @property
    def keys_tied(self) -> int:
        """In how many keys the farthest near chord and the nearest far one are equally far."""
        return int((abs(self.margins) <= _TIE).sum())

    @property
    def keys_failed(self) -> int:
        """In how many keys a far chord is nearer than a near one."""
        return int((self.margins < -_TIE).sum())

    @property
    def mean_margin(self) -> float:
        """The mean of ``margins`` over the keys that can be tested, or NaN if none can."""
        tested = self.margins[~np.isnan(self.margins)]
        return float(tested.mean()) if len(tested) else float("nan")

    @property
    def outcome(self) -> str:
        """The 12 keys' results in words, such as ``"9 pass, 3 tie"``."""
        counts = {"pass": self.keys_passed, "tie": self.keys_tied, "fail": self.keys_failed}
        counts["untested"] = 12 - sum(counts.values())
        return ", ".join(f"{count} {result}" for result, count in counts.items() if count)

    def __repr__(self) -> str:
        return f"<ChordDistances, {self.mode} keys: {self.outcome}>"


def numeral_triads(tonic: int) -> Ints:
    """List the triad that each of ``NUMERALS`` stands for.

    Parameters
    ----------
    tonic : int
        A pitch class.

    Returns
    -------
    ndarray of int, shape (24,)
        Slices.
    """
    roots = tonic + np.arange(12)
    return np.concatenate([triad(roots, "major"), triad(roots, "minor")])


def numeral_names(key: Key) -> list[str]:
    """Name the triad that each of ``NUMERALS`` stands for, spelled as its numeral says.

    Returns
    -------
    list of str

    Examples
    --------
    >>> numeral_names(Key.parse("C# minor"))[NUMERALS.index("V")]
    'G#'
    """
    roots = [spell(key.tonic_fifths + (7 * semitones + 5) % 12 - 5) for semitones in range(12)]
    return [*roots, *(f"{root}m" for root in roots)]


def chord_distances(embedding: EmbeddingLike, mode: Mode = "major") -> ChordDistances:
    """Measure the distance from each of the 12 tonics of a mode to all 24 triads.

    Parameters
    ----------
    embedding : Embedding, name or path
        As ``load_embedding`` takes it.
    mode : {"major", "minor"}

    Returns
    -------
    ChordDistances

    Examples
    --------
    >>> chord_distances("overlap")
    <ChordDistances, major keys: 12 tie>
    """
    check_mode(mode)
    embedding = load_embedding(embedding)
    tonics = embedding.directions(triad(np.arange(12), mode))
    others = embedding.directions([numeral_triads(tonic) for tonic in range(12)])
    return ChordDistances(mode, 1 - np.einsum("td,tnd->tn", tonics, others, dtype=float))
