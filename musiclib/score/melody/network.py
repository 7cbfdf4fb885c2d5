"""The melody network: message passing along a note graph, on NumPy arrays or torch tensors."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.score.melody.features import note_features
from musiclib.score.melody.graph import NoteGraph
from musiclib.score.model import Score
from musiclib.score.notes import Ints

Array = Any  # a NumPy array, or in training a torch tensor
Weights = Mapping[str, Array]

WEIGHTS_FILE = PACKAGE_DATA / "melody_network.npz"

# The outputs, as logits: the note is sung; it leads an instrumental piece; the piece is a song.
SUNG, LEADING, SONG = OUTPUTS = range(3)


def _both_ways(*kinds: str) -> tuple[str, ...]:
    """Each kind of link backwards and forwards: "bar 2" gives "bar -2" and "bar +2"."""
    split = (kind.rpartition(" ") for kind in kinds)
    return tuple(f"{name} {sign}{count}" for name, _, count in split for sign in "-+")


# The eight links along which each layer passes messages.
LAYER_LINKS = (
    ("above", "below", *_both_ways("voice 1", "onset 1", "part 1")),
    ("above", "at end", *_both_ways("step 1", "onset 2", "bar 1")),
    _both_ways("voice 1", "quarter 1", "quarter 4", "repeat of 2 1"),
    _both_ways("unison 1", "quarter 2", "bar 2", "bar 4"),
    _both_ways("step 1", "top 1", "bar 1", "repeat of 4 1"),
    ("above", "below", *_both_ways("voice 1", "onset 1", "part 1")),
)

_WINDOW_NOTES = 8192  # longer scores are read in windows, so that memory stays bounded
_CONTEXT_NOTES = 256


def network_inputs(score: Score) -> tuple[NDArray[np.float32], Ints]:
    """The features, of shape (notes, features), and links, of shape (layers, notes, 8)."""
    graph = NoteGraph(score)
    links = np.array([[graph.links[kind] for kind in layer] for layer in LAYER_LINKS])
    return note_features(graph), links.transpose(0, 2, 1)


def forward(
    weights: Weights, features: Array, links: Array, relu: Callable[[Array], Array]
) -> Array:
    """The logits, of shape (notes, 3), for what ``network_inputs`` returns.

    In each residual layer a note writes one message for each kind of link, and reads the
    matching message of the note that it links to.
    """

    def dense(name: str, inputs: Array) -> Array:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    notes, kinds = links.shape[1:]
    state = dense("embed", relu(dense("input", features)))
    for layer, neighbours in enumerate(links):
        messages = (state @ weights[f"write_{layer}"]).reshape(notes * kinds, -1)
        received = messages[neighbours * kinds + np.arange(kinds)].reshape(notes, -1)
        hidden = relu(dense(f"own_{layer}", state) + received @ weights[f"read_{layer}"])
        state = state + hidden @ weights[f"update_{layer}"]
    return dense("output", state)


@cache
def shipped_weights() -> Weights:
    """The weights that ``python -m training.melody`` wrote."""
    with np.load(WEIGHTS_FILE) as file:
        return {name: file[name].astype(np.float32) for name in file.files}


def note_probabilities(score: Score, weights: Weights) -> NDArray[np.float32]:
    """The probability of each of ``OUTPUTS`` for each note, of shape (notes, 3)."""
    logits = []
    for window in np.array_split(np.arange(len(score)), -(-len(score) // _WINDOW_NOTES)):
        start = max(window[0] - _CONTEXT_NOTES, 0)
        stop = min(window[-1] + 1 + _CONTEXT_NOTES, len(score))
        inputs = network_inputs(score.select(np.arange(start, stop)))
        logits.append(forward(weights, *inputs, lambda x: np.maximum(x, 0))[window - start])
    return 0.5 + 0.5 * np.tanh(np.concatenate(logits) / 2)  # the logistic function
