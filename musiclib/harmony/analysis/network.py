"""The analysis network: convolutions over time and pitch class, on NumPy arrays or torch tensors.

The state holds a vector for each beat and pitch class. All twelve share their weights, and see one
another only by interval, so the network is equivariant to transposition: what it learns in one key
it knows in all.
"""

from collections.abc import Callable, Iterator
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.harmony.analysis.features import Inputs
from musiclib.harmony.numerals import QUALITIES
from musiclib.score.melody.network import Array, Weights

WEIGHTS_FILE = PACKAGE_DATA / "analysis_network.npz"

# Each pitch class's logits: it is the tonic of a major or a minor key; it is the root of a chord
# of each quality; it is the chord's bass.
KEY, CHORD, BASS = slice(0, 2), slice(2, 2 + len(QUALITIES)), slice(2 + len(QUALITIES), None)
OUTPUT_COUNT = 3 + len(QUALITIES)

# Each block's dilation in time. The middle blocks see the means of groups of beats.
POOLED_BEATS = 4
STAGES = {"early": (1, 2), "pooled": (1, 2, 4, 8), "late": (1, 3, 1)}

_WINDOW_BEATS = 2048
_CONTEXT_BEATS = 96  # more than any output can see, on either side
_INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12


def forward(
    weights: Weights,
    features: Array,
    position: Array,
    library: ModuleType = np,
    relu: Callable[[Array], Array] = lambda x: np.maximum(x, 0),
) -> Array:
    """Compute the logits of every beat and pitch class.

    Parameters
    ----------
    weights : mapping of str to array
    features : array, shape (beats, 12, features)
        A multiple of ``POOLED_BEATS`` beats.
    position : array of int, shape (beats,)
        Counts the beats. Where it jumps, another piece begins, and nothing is seen across.
    library, relu
        ``torch`` and ``torch.relu`` for tensors.

    Returns
    -------
    array, shape (beats, 12, OUTPUT_COUNT)
    """

    def linear(name: str, inputs: Array) -> Array:  # as one matrix product, which is far quicker
        return (inputs.reshape(12 * len(inputs), -1) @ weights[name]).reshape(len(inputs), 12, -1)

    def dense(name: str, inputs: Array) -> Array:
        return linear(name, inputs) + weights[f"{name}_bias"]

    def shifted(state: Array, position: Array, by: int) -> Array:
        is_inside = library.roll(position, by, 0) == position - by
        return library.roll(state, by, 0) * is_inside[:, None, None]

    def stage(name: str, state: Array, position: Array) -> Array:
        for index, dilation in enumerate(STAGES[name]):
            before, after = (shifted(state, position, by) for by in (dilation, -dilation))
            around = library.concatenate([before, state, after], axis=2)
            message = linear(f"{name}_{index}_time", around)
            by_interval = weights[f"{name}_{index}_interval"].reshape(12, message.shape[2], -1)
            circulant = by_interval[_INTERVALS].swapaxes(1, 2).reshape(12 * message.shape[2], -1)
            received = (message.reshape(len(state), -1) @ circulant).reshape(len(state), 12, -1)
            hidden = relu(dense(f"{name}_{index}_own", around) + received)
            state = state + linear(f"{name}_{index}_update", hidden)
        return state

    state = stage("early", dense("embed", relu(dense("input", features))), position)
    groups = state.reshape(-1, POOLED_BEATS, *state.shape[1:])
    means = groups.mean(1)
    context = stage("pooled", means, position[::POOLED_BEATS] // POOLED_BEATS) - means
    state = (groups + context[:, None]).reshape(state.shape)
    return dense("output", stage("late", state, position))


def logits_by_window(inputs: Inputs, weights: Weights) -> Iterator[NDArray[np.float32]]:
    """Run the network over a piece in windows, so that its memory stays bounded.

    Yields
    ------
    ndarray, shape (beats, 12, OUTPUT_COUNT)
        The logits of one run of beats after another.
    """
    for start in range(0, len(inputs), _WINDOW_BEATS):
        stop = min(start + _WINDOW_BEATS, len(inputs))
        first = max(start - _CONTEXT_BEATS, 0)
        features = inputs.window(first, min(stop + _CONTEXT_BEATS, len(inputs)))
        features = np.pad(features, [(0, -len(features) % POOLED_BEATS), (0, 0), (0, 0)])
        yield forward(weights, features, np.arange(len(features)))[start - first : stop - first]


@cache
def shipped_weights() -> Weights:
    """The weights that ``python -m training.analysis`` wrote."""
    with np.load(WEIGHTS_FILE) as file:
        return {name: file[name].astype(np.float32) for name in file.files}
