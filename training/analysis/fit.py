"""Fitting the analysis network's weights with PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

from musiclib.harmony.analysis.features import BeatFeatures, Inputs
from musiclib.harmony.analysis.network import (
    BASS,
    CHORD,
    KEY,
    OUTPUT_COUNT,
    POOLED_BEATS,
    STAGES,
    forward,
)
from musiclib.harmony.numerals import QUALITIES
from musiclib.score.melody.lines import top_notes
from musiclib.score.model import BarRun, Ints, Score
from musiclib.score.theory import Meter
from training.analysis.dcml import UNKNOWN
from training.analysis.pieces import Piece
from training.descent import Descent, muon_and_adam

STEPS = 2000

_STATE, _MESSAGE, _HIDDEN = 32, 12, 64  # widths
_BATCH_BEATS, _EXCERPT_BEATS = 768, 128
_MATRIX_RATE, _OTHER_RATE, _WEIGHT_DECAY = 6e-3, 4e-3, 0.1
_WARM_UP_STEPS = 30
_BASS_WEIGHT = 0.3
_HIDDEN_DROPOUT, _INPUT_DROPOUT = 0.25, 0.15


def without_signature(score: Score) -> Score:
    """The score as a bare MIDI file holds it: no key signature, and so no hint of the key."""
    return replace(score, key_signatures=(), signature_sharps=None, known_key=None)


def top_line(score: Score) -> Score:
    """The tune of the upper staff, from which the network learns the chords that a tune implies."""
    upper = np.flatnonzero(score.part == 0)
    return replace(score.select(top_notes(score, upper)), known_key=None)


def _in_longer_beats(score: Score) -> Score:
    def halved(meter: Meter) -> Meter:
        can_halve = meter.numerator in (2, 4) and meter.denominator > 2
        return Meter(meter.numerator // 2, meter.denominator // 2) if can_halve else meter

    runs = tuple(replace(run, meter=halved(run.meter)) for run in score.bar_runs)
    return replace(score, bar_runs=runs)


def _without_meter(score: Score) -> Score:
    return replace(score, bar_runs=(BarRun(),))


# The forms in which a piece is shown, with their shares. Each is also shown without its signature.
_VIEWS: dict[Callable[[Score], Score], float] = {
    replace: 0.7,
    top_line: 0.12,
    _in_longer_beats: 0.13,
    _without_meter: 0.05,
}


def _batches(
    pieces: Sequence[Piece], inputs: Callable[[Score], Inputs], seed: int
) -> Iterator[tuple[NDArray[np.float32], Ints, Ints]]:
    """Random excerpts end to end: their features, positions and labels."""

    @cache
    def example(piece: Piece, view: Callable[[Score], Score], signed: bool) -> tuple[Inputs, Ints]:
        score = view(piece.score if signed else without_signature(piece.score))
        return inputs(score), piece.labels_by_beat(score)

    random = np.random.default_rng(seed)
    # Long sonata movements would otherwise crowd out the short pieces of every other style.
    shares = np.sqrt([len(piece.score.beat_starts_quarters()) for piece in pieces])
    while True:
        excerpts: list[tuple[NDArray, NDArray, NDArray]] = []
        count = 0
        while count < _BATCH_BEATS:
            piece = pieces[random.choice(len(pieces), p=shares / shares.sum())]
            view = list(_VIEWS)[random.choice(len(_VIEWS), p=list(_VIEWS.values()))]
            features, labels = example(piece, view, bool(random.integers(2)))
            middle = int(random.integers(len(features)))
            start = max(min(middle - _EXCERPT_BEATS // 2, len(features) - _EXCERPT_BEATS), 0)
            stop = min(start + _EXCERPT_BEATS, len(features))
            padding = (0, (start - stop) % POOLED_BEATS)
            excerpts.append(
                (
                    np.pad(features.window(start, stop), [padding, (0, 0), (0, 0)]),
                    np.arange(stop - start + padding[1]) + 8 * _BATCH_BEATS * len(excerpts),
                    np.pad(labels[start:stop], [padding, (0, 0)], constant_values=UNKNOWN),
                )
            )
            count += len(excerpts[-1][1])
        joined = [np.concatenate(each)[:_BATCH_BEATS] for each in zip(*excerpts, strict=True)]
        yield joined[0], joined[1], joined[2]


def _initial_weights(features: int) -> dict[str, torch.Tensor]:
    shapes = {"input": (features, _HIDDEN), "embed": (_HIDDEN, _STATE)}
    for stage, dilations in STAGES.items():
        for index in range(len(dilations)):
            shapes[f"{stage}_{index}_time"] = (3 * _STATE, _MESSAGE)
            shapes[f"{stage}_{index}_interval"] = (12 * _MESSAGE, _HIDDEN)
            shapes[f"{stage}_{index}_own"] = (3 * _STATE, _HIDDEN)
            shapes[f"{stage}_{index}_update"] = (_HIDDEN, _STATE)
    shapes["output"] = (_STATE, OUTPUT_COUNT)
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        gain = 0.2 if name.endswith(("update", "output")) else 1.0
        weights[name] = torch.randn(inputs, outputs) * gain / inputs**0.5
        if name.endswith(("input", "embed", "own", "output")):
            weights[f"{name}_bias"] = torch.zeros(outputs)
    return {name: each.requires_grad_() for name, each in weights.items()}


def _dropout(values: torch.Tensor, share: float) -> torch.Tensor:
    """Drop channels beat by beat, for all twelve pitch classes at once."""
    kept = torch.rand(len(values), 1, values.shape[2]) >= share
    return values * (kept / (1 - share)).to(values.dtype)


def _relu_with_dropout(values: torch.Tensor) -> torch.Tensor:
    return _dropout(torch.relu(values), _HIDDEN_DROPOUT)


def _loss(logits: torch.Tensor, labels: Ints) -> torch.Tensor:
    def cross_entropy(outputs: slice, targets: Ints) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(
            logits[..., outputs].flatten(1), torch.from_numpy(targets), ignore_index=UNKNOWN
        )

    key, root, quality, bass = labels.T
    return (
        cross_entropy(KEY, np.where(key == UNKNOWN, UNKNOWN, key % 12 * 2 + key // 12))
        + cross_entropy(CHORD, np.where(root == UNKNOWN, UNKNOWN, root * len(QUALITIES) + quality))
        + cross_entropy(BASS, bass.copy()) * _BASS_WEIGHT
    )


def fit(
    pieces: Sequence[Piece],
    *,
    steps: int = STEPS,
    inputs: Callable[[Score], Inputs] = BeatFeatures,
    seed: int = 0,
) -> dict[str, NDArray[np.float32]]:
    """Train on ``steps`` batches. The weights are rounded to half precision, as they are stored."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    batches = _batches(pieces, inputs, seed)
    weights = _initial_weights(next(batches)[0].shape[2])
    optimizers = muon_and_adam(weights, _MATRIX_RATE, _OTHER_RATE, _WEIGHT_DECAY)
    descent = Descent(weights.values(), optimizers, warm_up_steps=_WARM_UP_STEPS, steps=steps)
    for _, (features, position, labels) in zip(range(steps), batches, strict=False):
        halves = {name: each.bfloat16() for name, each in weights.items()}
        noisy = _dropout(torch.from_numpy(features).bfloat16(), _INPUT_DROPOUT)
        logits = forward(halves, noisy, torch.from_numpy(position), torch, _relu_with_dropout)
        descent.step(_loss(logits.float(), labels))
    return {name: each.detach().half().float().numpy() for name, each in weights.items()}
