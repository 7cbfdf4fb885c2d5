"""Combining the experts' predictive distributions into one.

The mix is log-linear, and each expert's weight rises and falls with its confidence, as in Pearce,
Conklin and Wiggins (2005). Here the weights are learned, and one small hidden layer adds what
the experts say about a candidate only together.
"""

import io
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.models.viewpoints.system import Predictions
from musiclib.score.model import Ints

Array = NDArray[np.float32]
TrainingBatch = tuple[Predictions, Ints]  # and the index of each note's target in its alphabet

MIXERS_FILE = PACKAGE_DATA / "markov_mixers.npz"

_FORMAT_VERSION = 3
_HIDDEN_UNITS = 16
_MINIBATCH_NOTES = 128
_LEARNING_RATE = 0.005


class Weights(NamedTuple):
    """With M experts and H hidden units."""

    expert: Array  # (M)
    gate: Array  # (M, 3): how confidence moves a expert's weight
    hidden_from_log_ratio: Array  # (H, M)
    hidden_from_confidence: Array  # (3M, H)
    hidden_bias: Array  # (H)
    output: Array  # (H)


_DECAY = (0.0, 0.01, 0.003, 0.003, 0.0, 0.003)  # for each of the weights


@dataclass(frozen=True, eq=False)
class ExpertMixer:
    """Learned weights, and the average confidence (experts, 3) that they are relative to."""

    weights: Weights
    usual_confidence: Array

    @classmethod
    def fit(cls, batches: Sequence[TrainingBatch], first: Array, *, epochs: int = 6) -> Self:
        """A mixer trained from these ``first`` weights (experts) for the log-linear mix."""
        usual = np.concatenate([each.confidence for each, _ in batches]).mean(axis=0)
        return cls(_first_weights(first), usual).trained(batches, epochs=epochs)

    def trained(self, batches: Sequence[TrainingBatch], *, epochs: int) -> Self:
        """A copy that has minimised cross-entropy with Adam (Kingma and Ba 2015).

        The predictions must be of notes that the long-term memories never counted. Each batch
        may have an alphabet of its own.
        """
        mixer, random = deepcopy(self), np.random.default_rng(0)
        steps = [each for _ in range(epochs) for each in _minibatches(batches, random)]
        means = [np.zeros_like(each) for each in mixer.weights]
        squares = [np.zeros_like(each) for each in mixer.weights]
        for step, (batch, notes) in enumerate(steps, 1):
            predictions, targets = batches[batch]
            minibatch = Predictions(predictions.log_ratio[notes], predictions.confidence[notes])
            gradients = mixer.gradients(minibatch, targets[notes])
            rate = _LEARNING_RATE * (1 - step / len(steps))
            rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for weight, gradient, decay, mean, square in zip(
                mixer.weights, gradients, _DECAY, means, squares, strict=True
            ):
                gradient += decay * weight
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                weight -= rate * mean / (np.sqrt(square) + 1e-8)
        return mixer

    def mix(self, predictions: Predictions) -> Array:
        """The mixed distributions (notes, candidates)."""
        return self._forward(predictions)[0]

    def expert_weights(self, predictions: Predictions) -> Array:
        """Each expert's weight (notes, experts) in the log-linear mix."""
        confidence = predictions.confidence - self.usual_confidence
        return self.weights.expert + np.einsum("nmk,mk->nm", confidence, self.weights.gate)

    def _forward(self, predictions: Predictions) -> tuple[Array, Array, Array]:
        weights = self.weights
        confidence = predictions.confidence - self.usual_confidence
        bias = confidence.reshape(len(confidence), -1) @ weights.hidden_from_confidence
        hidden = weights.hidden_from_log_ratio @ predictions.log_ratio
        hidden += (bias + weights.hidden_bias)[..., None]
        np.maximum(hidden, 0, out=hidden)
        logits = (self.expert_weights(predictions)[:, None] @ predictions.log_ratio)[:, 0]
        logits += weights.output @ hidden
        mixed = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -40))
        return mixed / mixed.sum(axis=1, keepdims=True), hidden, confidence

    def gradients(self, predictions: Predictions, targets: Ints) -> Weights:
        """The gradient of the cross-entropy, in nats."""
        error, hidden, confidence = self._forward(predictions)
        error[np.arange(len(targets)), targets] -= 1
        error /= len(targets)
        by_expert = (predictions.log_ratio @ error[..., None])[..., 0]
        by_hidden = (hidden > 0) * (error[:, None] * self.weights.output[:, None])
        by_bias = np.einsum("nhc->nh", by_hidden)
        return Weights(
            by_expert.sum(axis=0),
            np.einsum("nm,nmk->mk", by_expert, confidence),
            (by_hidden @ predictions.log_ratio.swapaxes(1, 2)).sum(axis=0),
            confidence.reshape(len(targets), -1).T @ by_bias,
            by_bias.sum(axis=0),
            np.einsum("nhc,nc->h", hidden, error),
        )


def pack_mixers(mixers: Mapping[str, ExpertMixer]) -> bytes:
    """The content of ``MIXERS_FILE``."""
    arrays: dict[str, Any] = {"version": _FORMAT_VERSION}
    for name, mixer in mixers.items():
        fields = mixer.weights._asdict() | {"usual_confidence": mixer.usual_confidence}
        arrays |= {f"{name}.{field}": array for field, array in fields.items()}
    with io.BytesIO() as file:
        np.savez_compressed(file, **arrays)
        return file.getvalue()


@cache
def shipped_mixer(name: str) -> ExpertMixer:
    """A mixer that ``training/markov_mixers.py`` made, such as ``"rhythm both"``."""
    with np.load(MIXERS_FILE) as arrays:
        weights = Weights(*(arrays[f"{name}.{field}"] for field in Weights._fields))
        return ExpertMixer(weights, arrays[f"{name}.usual_confidence"])


def _first_weights(expert: Array) -> Weights:
    experts, random = len(expert), np.random.default_rng(0)
    return Weights(
        expert,
        np.zeros((experts, 3), np.float32),
        0.1 * random.standard_normal((_HIDDEN_UNITS, experts), np.float32),
        np.zeros((3 * experts, _HIDDEN_UNITS), np.float32),
        np.zeros(_HIDDEN_UNITS, np.float32),
        np.zeros(_HIDDEN_UNITS, np.float32),
    )


def _minibatches(
    batches: Sequence[TrainingBatch], random: np.random.Generator
) -> list[tuple[int, Ints]]:
    """One pass over every note, as (batch, notes)."""
    steps = [
        (batch, notes)
        for batch, (_, targets) in enumerate(batches)
        for notes in np.array_split(
            random.permutation(len(targets)), max(1, len(targets) // _MINIBATCH_NOTES)
        )
    ]
    return [steps[index] for index in random.permutation(len(steps))]
