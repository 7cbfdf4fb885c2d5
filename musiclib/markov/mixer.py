"""Combining the memories' opinions into one set of odds.

The mix is log-linear, and each memory's weight rises and falls with its confidence, as in Pearce,
Conklin and Wiggins (2005). Here the weights are learned, and one small hidden layer adds what
the memories say about a candidate only together.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.markov.panel import Opinions
from musiclib.score.model import Floats, Ints

Array = NDArray[np.float32]

MIXERS_FILE = PACKAGE_DATA / "markov_mixers.npz"

_FORMAT_VERSION = 1
_HIDDEN_UNITS = 16
_BATCH_NOTES = 128
_LEARNING_RATE = 0.005


class Weights(NamedTuple):
    """With M memories and H hidden units."""

    memory: Array  # (M)
    gate: Array  # (M, 3): how confidence moves a memory's weight
    hidden_from_odds: Array  # (H, M)
    hidden_from_confidence: Array  # (3M, H)
    hidden_bias: Array  # (H)
    output: Array  # (H)


_DECAY = (0.0, 0.01, 0.003, 0.003, 0.0, 0.003)  # for each of the weights


@dataclass(frozen=True, eq=False)
class Mixer:
    """Learned weights, and the average confidence (memories, 3) that they are relative to."""

    weights: Weights
    usual_confidence: Array

    @classmethod
    def learn(cls, lessons: Sequence[tuple[Opinions, Ints]], *, epochs: int = 6) -> Self:
        """Minimise surprise with Adam (Kingma and Ba 2015).

        A lesson is opinions on notes that the long-term memories never counted, and the index
        of the candidate that came. Each lesson may have an alphabet of its own.
        """
        usual = np.concatenate([each.confidence for each, _ in lessons]).mean(axis=0)
        random = np.random.default_rng(0)
        mixer = cls(_first_weights(len(usual), random), usual)
        batches = [batch for _ in range(epochs) for batch in _shuffled_batches(lessons, random)]
        means = [np.zeros_like(each) for each in mixer.weights]
        squares = [np.zeros_like(each) for each in mixer.weights]
        for step, (lesson, notes) in enumerate(batches, 1):
            opinions, outcome = lessons[lesson]
            batch = Opinions(opinions.log_odds[notes], opinions.confidence[notes])
            gradients = mixer.gradients(batch, outcome[notes])
            rate = _LEARNING_RATE * (1 - step / len(batches))
            rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for weight, gradient, decay, mean, square in zip(
                mixer.weights, gradients, _DECAY, means, squares, strict=True
            ):
                gradient += decay * weight
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                weight -= rate * mean / (np.sqrt(square) + 1e-8)
        return mixer

    def odds(self, opinions: Opinions) -> Array:
        """The odds (notes, candidates)."""
        return self._forward(opinions)[0]

    def surprise(self, opinions: Opinions, outcome: Ints) -> Floats:
        """The bits of surprise at each note, given the index of the candidate that came."""
        return -np.log2(self.odds(opinions)[np.arange(len(outcome)), outcome], dtype=float)

    def memory_weights(self, opinions: Opinions) -> Array:
        """Each memory's weight (notes, memories) in the log-linear mix."""
        confidence = opinions.confidence - self.usual_confidence
        return self.weights.memory + np.einsum("nmk,mk->nm", confidence, self.weights.gate)

    def _forward(self, opinions: Opinions) -> tuple[Array, Array, Array]:
        weights = self.weights
        confidence = opinions.confidence - self.usual_confidence
        bias = confidence.reshape(len(confidence), -1) @ weights.hidden_from_confidence
        hidden = weights.hidden_from_odds @ opinions.log_odds
        hidden += (bias + weights.hidden_bias)[..., None]
        np.maximum(hidden, 0, out=hidden)
        scores = (self.memory_weights(opinions)[:, None] @ opinions.log_odds)[:, 0]
        scores += weights.output @ hidden
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40))
        return odds / odds.sum(axis=1, keepdims=True), hidden, confidence

    def gradients(self, opinions: Opinions, outcome: Ints) -> Weights:
        """The gradient of the mean surprise, in nats."""
        error, hidden, confidence = self._forward(opinions)
        error[np.arange(len(outcome)), outcome] -= 1
        error /= len(outcome)
        by_memory = (opinions.log_odds @ error[..., None])[..., 0]
        by_hidden = (hidden > 0) * (error[:, None] * self.weights.output[:, None])
        by_bias = np.einsum("nhc->nh", by_hidden)
        return Weights(
            by_memory.sum(axis=0),
            np.einsum("nm,nmk->mk", by_memory, confidence),
            (by_hidden @ opinions.log_odds.swapaxes(1, 2)).sum(axis=0),
            confidence.reshape(len(outcome), -1).T @ by_bias,
            by_bias.sum(axis=0),
            np.einsum("nhc,nc->h", hidden, error),
        )


def pack_mixers(mixers: Mapping[str, Mixer]) -> bytes:
    """The content of ``MIXERS_FILE``."""
    arrays: dict[str, Any] = {"version": _FORMAT_VERSION}
    for name, mixer in mixers.items():
        fields = mixer.weights._asdict() | {"usual_confidence": mixer.usual_confidence}
        arrays |= {f"{name}.{field}": array for field, array in fields.items()}
    with io.BytesIO() as file:
        np.savez_compressed(file, **arrays)
        return file.getvalue()


@cache
def shipped_mixer(name: str) -> Mixer:
    """The ``pitch`` or ``rhythm`` mixer that composes, made by ``training/markov_mixers.py``."""
    with np.load(MIXERS_FILE) as arrays:
        weights = Weights(*(arrays[f"{name}.{field}"] for field in Weights._fields))
        return Mixer(weights, arrays[f"{name}.usual_confidence"])


def _first_weights(memories: int, random: np.random.Generator) -> Weights:
    return Weights(
        np.full(memories, 1.5 / memories, np.float32),
        np.zeros((memories, 3), np.float32),
        0.1 * random.standard_normal((_HIDDEN_UNITS, memories), np.float32),
        np.zeros((3 * memories, _HIDDEN_UNITS), np.float32),
        np.zeros(_HIDDEN_UNITS, np.float32),
        np.zeros(_HIDDEN_UNITS, np.float32),
    )


def _shuffled_batches(
    lessons: Sequence[tuple[Opinions, Ints]], random: np.random.Generator
) -> list[tuple[int, Ints]]:
    """One pass over every note, as (lesson, notes)."""
    batches = [
        (lesson, notes)
        for lesson, (_, outcome) in enumerate(lessons)
        for notes in np.array_split(
            random.permutation(len(outcome)), max(1, len(outcome) // _BATCH_NOTES)
        )
    ]
    return [batches[index] for index in random.permutation(len(batches))]
