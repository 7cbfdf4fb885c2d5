"""The transformer (Vaswani et al. 2017), defined once for NumPy arrays and for torch tensors."""

from collections.abc import Mapping
from typing import Any, Protocol

Array = Any  # a NumPy array, or in training a torch tensor
Weights = Mapping[str, Array]

LAYERS = 4
HEADS = 4
CONTEXT_NOTES = 192  # the most that it reads at once


class Operations(Protocol):
    """What NumPy and torch spell differently, and what differs between training and predicting."""

    def normalize(self, state: Array) -> Array:
        """Each row over its root mean square."""

    def relu(self, hidden: Array) -> Array: ...

    def dropout(self, update: Array) -> Array: ...

    def attend(self, layer: int, query: Array, key: Array, value: Array) -> Array:
        """Causal attention with rotary positions, on arrays of (..., heads, notes, width)."""


def forward(weights: Weights, features: Array, operations: Operations) -> Array:
    """The outputs (..., notes, OUTPUTS) for features of (..., notes, features)."""
    state = operations.dropout(features @ weights["input"])
    for layer in range(LAYERS):
        normal = operations.normalize(state)
        query, key, value = (
            (normal @ weights[f"{name}_{layer}"]).reshape(*state.shape[:-1], HEADS, -1)
            for name in ("query", "key", "value")
        )
        read = operations.attend(layer, *(each.swapaxes(-2, -3) for each in (query, key, value)))
        read = read.swapaxes(-2, -3).reshape(state.shape)
        state = state + operations.dropout(read @ weights[f"merge_{layer}"])
        hidden = operations.relu(operations.normalize(state) @ weights[f"up_{layer}"])
        state = state + operations.dropout(hidden @ weights[f"down_{layer}"])
    return operations.normalize(state) @ weights["output"]
