"""Combining the experts' predictive distributions into one.

The mix is log-linear, and each expert's weight rises and falls with its confidence, as in Pearce,
Conklin and Wiggins (2005). Here the weights are learned, and one small hidden layer adds what
the experts say about a candidate only together.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from musiclib.files import PACKAGE_DATA
from musiclib.models.counts import Floats32
from musiclib.models.viewpoints.system import Predictions
from musiclib.score.model import Ints

TrainingBatch = tuple[Predictions, Ints]  # and the index of each note's target in its alphabet

MIXERS_FILE = PACKAGE_DATA / "markov_mixers.npz"

_FORMAT_VERSION = 4
_HIDDEN_UNITS = 16
_MINIBATCH_NOTES = 128
_LEARNING_RATE = 0.007


class Weights(NamedTuple):
    """With M experts and H hidden units."""

    expert: Floats32  # (M)
    gate: Floats32  # (3, M): how confidence moves an expert's weight
    hidden_from_log_ratio: Floats32  # (M, H)
    hidden_from_confidence: Floats32  # (3M, H)
    hidden_bias: Floats32  # (H)
    output: Floats32  # (H)


_DECAY = (0.0, 0.003, 0.001, 0.001, 0.0, 0.001)  # for each of the weights


@dataclass(frozen=True, eq=False)
class ExpertMixer:
    """Learned weights, and the average confidence (3, experts) that they are relative to."""

    weights: Weights
    usual_confidence: Floats32

    @classmethod
    def fit(cls, batches: Sequence[TrainingBatch], first: Floats32, *, epochs: int = 6) -> Self:
        """A mixer trained from these ``first`` weights (experts) for the log-linear mix."""
        usual = np.concatenate([each.confidence for each, _ in batches]).mean(axis=0)
        return cls(_first_weights(first), usual).trained(batches, epochs=epochs)

    def trained(self, batches: Sequence[TrainingBatch], *, epochs: int) -> Self:
        """A copy that has minimised cross-entropy with Adam (Kingma and Ba 2015).

        The predictions must be of notes that the long-term memories never counted. Each batch
        may have an alphabet of its own.
        """
        # The new mixer's weights are views of one vector, which each step updates at once.
        vector, sizes = _flat(self.weights), [each.size for each in self.weights]
        pieces = zip(np.split(vector, np.cumsum(sizes)[:-1]), self.weights, strict=True)
        mixer = replace(self, weights=Weights(*(new.reshape(old.shape) for new, old in pieces)))
        decay = np.repeat(np.array(_DECAY, np.float32), sizes)
        mean, square = np.zeros_like(vector), np.zeros_like(vector)
        random = np.random.default_rng(0)
        steps = [each for _ in range(epochs) for each in _minibatches(batches, random)]
        for step, (batch, notes) in enumerate(steps, 1):
            predictions, targets = batches[batch]
            minibatch = Predictions(predictions.log_ratio[notes], predictions.confidence[notes])
            gradient = _flat(mixer.gradients(minibatch, targets[notes])) + decay * vector
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            rate = _LEARNING_RATE * (1 - step / len(steps))
            rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            vector -= rate * mean / (np.sqrt(square) + 1e-8)
        return mixer

    def mix(self, predictions: Predictions) -> Floats32:
        """The mixed distributions (notes, candidates)."""
        return self._forward(predictions)[0]

    def expert_weights(self, predictions: Predictions) -> Floats32:
        """Each expert's weight (notes, experts) in the log-linear mix."""
        confidence = predictions.confidence - self.usual_confidence
        return self.weights.expert + np.einsum("nkm,km->nm", confidence, self.weights.gate)

    def _forward(self, predictions: Predictions) -> tuple[Floats32, Floats32, Floats32]:
        """The distributions, the hidden layer (notes, candidates, H), and the confidence."""
        weights, log_ratio = self.weights, predictions.log_ratio
        notes, candidates, experts = log_ratio.shape
        confidence = predictions.confidence - self.usual_confidence
        bias = confidence.reshape(notes, -1) @ weights.hidden_from_confidence + weights.hidden_bias
        hidden = (log_ratio.reshape(-1, experts) @ weights.hidden_from_log_ratio).reshape(
            notes, candidates, -1
        )
        hidden += bias[:, None]
        np.maximum(hidden, 0, out=hidden)
        logits = (log_ratio @ self.expert_weights(predictions)[..., None])[..., 0]
        logits += (hidden.reshape(-1, _HIDDEN_UNITS) @ weights.output).reshape(logits.shape)
        mixed = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -40))
        return mixed / mixed.sum(axis=1, keepdims=True), hidden, confidence

    def gradients(self, predictions: Predictions, targets: Ints) -> Weights:
        """The gradient of the cross-entropy, in nats."""
        log_ratio, output = predictions.log_ratio, self.weights.output
        error, hidden, confidence = self._forward(predictions)
        error[np.arange(len(targets)), targets] -= 1
        error /= len(targets)
        by_expert = (error[:, None] @ log_ratio)[:, 0]
        is_active = (hidden > 0).astype(hidden.dtype)
        by_bias = (error[:, None] @ is_active)[:, 0] * output
        by_hidden = (is_active * error[..., None]).reshape(error.size, -1)
        return Weights(
            by_expert.sum(axis=0),
            np.einsum("nm,nkm->km", by_expert, confidence),
            log_ratio.reshape(error.size, -1).T @ by_hidden * output,
            confidence.reshape(len(targets), -1).T @ by_bias,
            by_bias.sum(axis=0),
            error.ravel() @ hidden.reshape(error.size, -1),
        )


def _flat(weights: Weights) -> Floats32:
    return np.concatenate([each.ravel() for each in weights])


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


def _first_weights(expert: Floats32) -> Weights:
    experts, random = len(expert), np.random.default_rng(0)
    return Weights(
        expert,
        np.zeros((3, experts), np.float32),
        0.1 * random.standard_normal((experts, _HIDDEN_UNITS), np.float32),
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
