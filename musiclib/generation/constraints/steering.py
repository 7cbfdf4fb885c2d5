"""Gentle weights that keep a tune in its mode, and lead it to its ending without a jolt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from musiclib.score.model import Floats, Ints

_STEERED_EVENTS = 4
_LEAST_MESSAGE = 0.01  # of the average, so that no symbol is ruled out


def mode_weights(pieces: Sequence[Ints], in_mode: Sequence[bool], states: int) -> Floats:
    """A weight up to 1 for each state, which is less if the state is rare in the tune's mode.

    C major and A minor share their notes, so a model that learns both drifts between them.
    """
    joined = np.concatenate(pieces)
    at_home = np.repeat(in_mode, [len(each) for each in pieces])
    expected = np.bincount(joined, minlength=states) * at_home.mean()
    return np.minimum((np.bincount(joined, at_home, states) + 0.1) / (expected + 0.1), 1) ** 2


def cadence_messages(pieces: Sequence[Ints], closing: NDArray[np.bool_]) -> list[Floats]:
    """Item n weighs each state by its probability of reaching a ``closing`` one in n steps.

    The steps are those of a first-order chain of these pieces. The weights are the backward
    messages of Pachet, Roy and Barbieri (2011), and the last item, for far from the end, is even.
    """
    before = np.concatenate([each[:-1] for each in pieces])
    after = np.concatenate([each[1:] for each in pieces])
    departures = np.bincount(before, minlength=len(closing)) + 1
    messages = [closing.astype(float)]
    for _ in range(_STEERED_EVENTS):
        arrivals = np.bincount(before, messages[-1][after], len(closing))
        messages.append((arrivals + _LEAST_MESSAGE * messages[-1].mean()) / departures)
    return [*messages, np.ones(len(closing))]
