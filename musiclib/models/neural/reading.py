"""Running the network on a line with NumPy, in windows, without reading any note twice."""

import threading
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.models.line import Line
from musiclib.models.neural.inputs import HEAD_WIDTH, OUTPUTS, network_inputs
from musiclib.models.neural.network import CONTEXT_NOTES, Weights, forward
from musiclib.score.model import Ints

Array = NDArray[np.float32]

WEIGHTS_FILE = PACKAGE_DATA / "neural_model.npz"

_HOP_NOTES = CONTEXT_NOTES // 2
_KEPT_WINDOWS = 12  # by each thread, at up to 1 MB each


@cache
def shipped_weights() -> Weights:
    """The weights that ``python -m training.neural`` wrote."""
    with np.load(WEIGHTS_FILE) as file:
        return {name: file[name].astype(np.float32) for name in file.files}


def windows(first: int, stop: int) -> list[tuple[int, slice]]:
    """The notes from ``first`` to ``stop`` in runs, each with the note that its window starts on.

    A note's window depends on its index alone, and holds at least half a full context before it.

    >>> windows(100, 300)
    [(0, slice(100, 192, None)), (96, slice(192, 288, None)), (192, slice(288, 300, None))]
    """
    runs = []
    while first < stop:
        start = max(first // _HOP_NOTES - 1, 0) * _HOP_NOTES
        runs.append((start, slice(first, min(stop, start + CONTEXT_NOTES))))
        first = start + CONTEXT_NOTES
    return runs


class NumpyOperations:
    """The network's ``Operations`` on new notes, given the earlier ones' keys and values."""

    def __init__(self, angles: Array, earlier: list[Array]):
        signs = np.repeat(np.array([-1, 1], np.float32), HEAD_WIDTH // 2)
        self._cos, self._sin = np.cos(angles), signs * np.sin(angles)
        self._other_half = np.roll(np.arange(HEAD_WIDTH), HEAD_WIDTH // 2)
        self._earlier = earlier
        self.keys_and_values: list[Array] = []  # for each layer, (2, heads, notes, width)

    def normalize(self, state: Array) -> Array:
        return state / np.sqrt(np.vecdot(state, state)[..., None] / state.shape[-1] + 1e-6)

    def relu(self, hidden: Array) -> Array:
        return np.maximum(hidden, 0)

    def dropout(self, update: Array) -> Array:
        return update

    def attend(self, layer: int, query: Array, key: Array, value: Array) -> Array:
        query, key = (
            each * self._cos[:, at] + each[..., self._other_half] * self._sin[:, at]
            for at, each in enumerate((query, key))
        )
        both = np.array([key, value])
        if self._earlier:
            both = np.concatenate([self._earlier[layer], both], axis=2)
        self.keys_and_values.append(both)
        scores = (query * HEAD_WIDTH**-0.5) @ both[0].swapaxes(1, 2)
        if (new := query.shape[1]) > 1:
            scores[..., -new:] += np.triu(np.full((new, new), -np.inf, np.float32), 1)
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (shares @ both[1]) / shares.sum(axis=2, keepdims=True)


@dataclass(frozen=True)
class _Reading:
    """A window that has been read. ``given`` has a row for each note, of all that it added."""

    given: Ints = field(default_factory=lambda: np.empty((0, 7), np.int64))
    keys_and_values: list[Array] = field(default_factory=list)
    outputs: Array = field(default_factory=lambda: np.empty((0, OUTPUTS), np.float32))


class _Recent(threading.local):
    """Sampling asks about one more note each time, and surprise about the same in each key."""

    def __init__(self) -> None:
        self.readings: dict[int, _Reading] = {}


_recent = _Recent()


def window_outputs(notes: Line, start: int) -> Array:
    """The outputs (notes, OUTPUTS) for the window of notes that begins at note ``start``."""
    last = np.append(0, notes.symbol[:-1] - notes.symbol[0])
    times = notes.onset, notes.length, notes.position, notes.bar
    given = np.column_stack([last, *times, notes.bar_length, notes.beat_length])
    slot = start // _HOP_NOTES % _KEPT_WINDOWS
    old = _recent.readings.get(slot) or _Reading()
    alike = (old.given[: len(given)] == given[: len(old.given)]).all(axis=1)
    done = int(np.append(alike, False).argmin())
    if done == len(notes):
        return old.outputs[:done]
    features, angles = network_inputs(notes)
    operations = NumpyOperations(angles[done:], [each[:, :, :done] for each in old.keys_and_values])
    outputs = np.vstack(
        [old.outputs[:done], forward(shipped_weights(), features[done:], operations)]
    )
    _recent.readings[slot] = _Reading(given, operations.keys_and_values, outputs)
    return outputs
