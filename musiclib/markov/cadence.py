"""Steering a tune's last notes towards its ending, so that the tonic is not a jolt."""

import numpy as np
from numpy.typing import NDArray

from musiclib.score.model import Floats, Ints

_STEERED_COLUMNS = 4
_LEAST_PULL = 0.01  # of the average, so that no sound is ruled out


def cadence_pulls(before: Ints, after: Ints, closing: NDArray[np.bool_]) -> list[Floats]:
    """Item n weighs each state by its chance of reaching a ``closing`` one in n steps.

    The steps are those of a first-order chain, counted from pairs of states. These are the
    backward messages of Pachet, Roy and Barbieri (2011), cut off a few steps from the end.
    """
    departures = np.bincount(before, minlength=len(closing)) + 1
    pulls = [closing.astype(float)]
    for _ in range(_STEERED_COLUMNS):
        arrivals = np.bincount(before, pulls[-1][after], len(closing))
        pulls.append((arrivals + _LEAST_PULL * pulls[-1].mean()) / departures)
    return [*pulls, np.ones(len(closing))]
