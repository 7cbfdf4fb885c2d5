"""Estimating a piece's home key."""

import numpy as np
from numpy.typing import NDArray

from musiclib.score.theory import Key

_MAJOR = [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88]
_MINOR = [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17]


def estimate_key(
    onset_quarters: NDArray, duration_quarters: NDArray, pitch: NDArray, sharps: int | None
) -> Key:
    """The key whose Krumhansl-Kessler profile best fits the time given to each pitch class."""
    heard = np.bincount(pitch % 12, duration_quarters, 12)
    profiles = np.array([np.roll(each, tonic) for each in (_MAJOR, _MINOR) for tonic in range(12)])
    profiles = (profiles - profiles.mean(1, keepdims=True)) / profiles.std(1, keepdims=True)
    minor, tonic = divmod(int(np.argmax(profiles @ heard)), 12)
    return Key.on(tonic, "minor" if minor else "major", near_sharps=sharps or 0)
