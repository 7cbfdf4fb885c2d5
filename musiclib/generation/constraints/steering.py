"""Gentle weights that keep a tune in its mode, and lead it to its ending without a jolt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from musiclib.score.model import Floats, Ints

_STEERED_COLUMNS = 4
_LEAST_PULL = 0.01  # of the average, so that no sound is ruled out


def mode_pull(pieces: Sequence[Ints], in_mode: Sequence[bool], states: int) -> Floats:
    """Up to 1 for each state: less for one that is rarer in the tune's mode than in all pieces.

    C major and A minor share their notes, so a model that learns both drifts between them.
    """
    heard = np.concatenate(pieces)
    at_home = np.repeat(in_mode, [len(each) for each in pieces])
    expected = np.bincount(heard, minlength=states) * at_home.mean()
    return np.minimum((np.bincount(heard, at_home, states) + 0.1) / (expected + 0.1), 1) ** 2


def cadence_pulls(pieces: Sequence[Ints], closing: NDArray[np.bool_]) -> list[Floats]:
    """Item n weighs each state by its chance of reaching a ``closing`` one in n steps.

    The steps are those of a first-order chain of these pieces. The weights are the backward
    messages of Pachet, Roy and Barbieri (2011), and the last item, for far from the end, is even.
    """
    before = np.concatenate([each[:-1] for each in pieces])
    after = np.concatenate([each[1:] for each in pieces])
    departures = np.bincount(before, minlength=len(closing)) + 1
    pulls = [closing.astype(float)]
    for _ in range(_STEERED_COLUMNS):
        arrivals = np.bincount(before, pulls[-1][after], len(closing))
        pulls.append((arrivals + _LEAST_PULL * pulls[-1].mean()) / departures)
    return [*pulls, np.ones(len(closing))]
