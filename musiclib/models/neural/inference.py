"""Running the network on a line with NumPy, in windows, with a cache of keys and values."""

import threading
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from musiclib.files import PACKAGE_DATA
from musiclib.models.counts import Floats32
from musiclib.models.line import Line
from musiclib.models.neural.inputs import HEAD_WIDTH, OUTPUTS, network_inputs, output_slots
from musiclib.models.neural.network import CONTEXT_NOTES, Weights, forward
from musiclib.score.model import Ints

WEIGHTS_FILE = PACKAGE_DATA / "neural_model.npz"

_HOP_NOTES = CONTEXT_NOTES // 2
_NEAR_STEPS = np.arange(-12, 13)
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

    def __init__(self, angles: Floats32, earlier: list[Floats32]):
        signs = np.repeat(np.array([-1, 1], np.float32), HEAD_WIDTH // 2)
        self._cos, self._sin = np.cos(angles), signs * np.sin(angles)
        self._other_half = np.roll(np.arange(HEAD_WIDTH), HEAD_WIDTH // 2)
        self._earlier = earlier
        self.keys_and_values: list[Floats32] = []  # for each layer, (2, heads, notes, width)

    def normalize(self, state: Floats32) -> Floats32:
        return state / np.sqrt(np.vecdot(state, state)[..., None] / state.shape[-1] + 1e-6)

    def relu(self, hidden: Floats32) -> Floats32:
        return np.maximum(hidden, 0)

    def dropout(self, update: Floats32) -> Floats32:
        return update

    def attend(self, layer: int, query: Floats32, key: Floats32, value: Floats32) -> Floats32:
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
class Window:
    """The network's pass over a window of notes.

    Attributes
    ----------
    given : ndarray, shape (notes, 7)
        All that each note added to the input.
    outputs : ndarray, shape (notes, OUTPUTS)
    near_nats : ndarray, shape (notes, 25)
        The information content of each step from the last note, within an octave either way.
    keys_and_values : list of ndarray
    """

    given: Ints = field(default_factory=lambda: np.empty((0, 7), np.int64))
    outputs: Floats32 = field(default_factory=lambda: np.empty((0, OUTPUTS), np.float32))
    near_nats: Floats32 = field(default_factory=lambda: np.empty((0, 25), np.float32))
    keys_and_values: list[Floats32] = field(default_factory=list)


class _Cache(threading.local):
    """Sampling asks about one more note each time, and surprise about the same in each key."""

    def __init__(self) -> None:
        self.windows: dict[int, Window] = {}


_cache = _Cache()


def run_window(notes: Line, start: int) -> Window:
    """The pass over the window that begins at note ``start``. It may have rows for later notes."""
    last = np.append(notes.symbol[0], notes.symbol[:-1])
    times = notes.onset, notes.length, notes.position, notes.bar
    given = np.column_stack([last - last[0], *times, notes.bar_length, notes.beat_length])
    slot = start // _HOP_NOTES % _KEPT_WINDOWS
    old = _cache.windows.get(slot) or Window()
    alike = (old.given[: len(given)] == given[: len(old.given)]).all(axis=1)
    done = int(np.append(alike, False).argmin())
    if done == len(notes):
        return old
    new = slice(done, None)
    features, angles = network_inputs(notes, new)
    operations = NumpyOperations(angles, [each[:, :, :done] for each in old.keys_and_values])
    outputs = forward(shipped_weights(), features, operations)
    near = log_probabilities(outputs, output_slots(notes, last[new, None] + _NEAR_STEPS, new))
    _cache.windows[slot] = Window(
        given,
        np.vstack([old.outputs[:done], outputs]),
        np.vstack([old.near_nats[:done], -near]),
        operations.keys_and_values,
    )
    return _cache.windows[slot]


def log_probabilities(outputs: Floats32, slots: Ints) -> Floats32:
    """Those of the candidates (notes, candidates) whose ``output_slots`` these are."""
    logits = outputs[np.arange(len(outputs))[:, None, None], slots].sum(axis=1)
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
