"""Fitting the network's weights with PyTorch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from musiclib.score.melody.network import (
    LAYER_LINKS,
    LEADING,
    OUTPUTS,
    SONG,
    SUNG,
    forward,
    network_inputs,
)
from musiclib.score.model import Ints
from training.descent import Descent, muon_and_adam
from training.melody.pieces import COLLECTIONS, Piece
from training.melody.views import random_view

_STATE, _MESSAGE, _HIDDEN = 96, 16, 176  # widths
_BATCH_NOTES = 6144
_MATRIX_RATE, _OTHER_RATE, _WEIGHT_DECAY = 3e-3, 2e-3, 0.1
_WARM_UP_STEPS = 100
# The weight of the loss on whether a piece is a song, by the answer, which evens out the classes.
_SONG_WEIGHTS = {True: 0.06, False: 0.18, None: 0.0}


@dataclass(frozen=True)
class Batch:
    """The network's inputs, and for each note and output a target and its weight in the loss."""

    features: NDArray[np.float32]
    links: Ints
    targets: NDArray[np.float32]
    loss_weights: NDArray[np.float32]


def _examples(pieces: Mapping[str, Sequence[Piece]], seed: int) -> Iterator[Batch]:
    """Random views of random pieces, without end."""
    random = np.random.default_rng(seed)
    shares = [COLLECTIONS[name].share for name in pieces]
    while True:
        name = random.choice(list(pieces), p=shares)
        is_song = COLLECTIONS[name].is_song
        piece = pieces[name][int(random.integers(len(pieces[name])))]
        score = random_view(piece, random, is_song=bool(is_song))
        targets, weights = np.zeros((2, len(score), len(OUTPUTS)), np.float32)
        targets[:, SUNG] = targets[:, LEADING] = score.sung
        targets[:, SONG] = bool(is_song)
        weights[:, SUNG], weights[:, LEADING] = is_song is not False, is_song is not True
        weights[:, SONG] = _SONG_WEIGHTS[is_song]
        yield Batch(*network_inputs(score), targets, weights)


def _batches(examples: Iterator[Batch]) -> Iterator[Batch]:
    """The examples end to end, cut to one size. A link across a cut points to its own note."""
    waiting: list[Batch] = []
    count = 0
    for example in examples:
        start = 0
        while start < len(example.features):
            stop = min(len(example.features), start + _BATCH_NOTES - count)
            notes = slice(start, stop)
            links = example.links[:, notes]
            links = np.where((links >= start) & (links < stop), links, np.r_[notes][:, None])
            waiting.append(
                Batch(
                    example.features[notes],
                    links - start + count,
                    example.targets[notes],
                    example.loss_weights[notes],
                )
            )
            count, start = count + stop - start, stop
            if count == _BATCH_NOTES:
                yield Batch(
                    np.concatenate([each.features for each in waiting]),
                    np.concatenate([each.links for each in waiting], axis=1),
                    np.concatenate([each.targets for each in waiting]),
                    np.concatenate([each.loss_weights for each in waiting]),
                )
                waiting, count = [], 0


def _initial_weights(features: int) -> dict[str, torch.Tensor]:
    shapes = {"input": (features, _HIDDEN), "embed": (_HIDDEN, _STATE)}
    for layer, kinds in enumerate(LAYER_LINKS):
        shapes[f"write_{layer}"] = (_STATE, len(kinds) * _MESSAGE)
        shapes[f"read_{layer}"] = (len(kinds) * _MESSAGE, _HIDDEN)
        shapes[f"own_{layer}"] = (_STATE, _HIDDEN)
        shapes[f"update_{layer}"] = (_HIDDEN, _STATE)
    shapes["output"] = (_STATE, len(OUTPUTS))
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        gain = 0.2 if name.startswith(("update", "output")) else 1.0
        weights[name] = torch.randn(inputs, outputs) * gain / inputs**0.5
        if name.startswith(("input", "embed", "own", "output")):
            weights[f"{name}_bias"] = torch.zeros(outputs)
    return {name: each.requires_grad_() for name, each in weights.items()}


def fit(
    pieces: Mapping[str, Sequence[Piece]], *, steps: int, seed: int = 0
) -> Iterator[tuple[float, dict[str, NDArray[np.float16]]]]:
    """Train on each of ``COLLECTIONS``. After each tenth, yield the mean loss and the weights."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    batches = _batches(_examples(pieces, seed))
    weights = _initial_weights(next(batches).features.shape[1])
    optimizers = muon_and_adam(weights, _MATRIX_RATE, _OTHER_RATE, _WEIGHT_DECAY)
    descent = Descent(weights.values(), optimizers, warm_up_steps=_WARM_UP_STEPS, steps=steps)
    losses = []
    for step, batch in zip(range(1, steps + 1), batches, strict=False):
        halves = {name: each.bfloat16() for name, each in weights.items()}
        features = torch.from_numpy(batch.features).bfloat16()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            forward(halves, features, batch.links, torch.relu).float(),
            torch.from_numpy(batch.targets),
            torch.from_numpy(batch.loss_weights),
        )
        descent.step(loss)
        losses.append(loss.item())
        if step * 10 // steps > (step - 1) * 10 // steps:
            arrays = {name: each.detach().half().numpy() for name, each in weights.items()}
            yield float(np.mean(losses)), arrays
            losses = []
