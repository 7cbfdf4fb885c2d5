"""The two stages of training: a base network that sees no test artist, and fine-tuning it."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import nn

from musiclib.progress import progress_bar
from training.vocals import network
from training.vocals.clips import Clip
from training.vocals.hard_negatives import hard_negatives

_ROUNDS = 6
# The learning rate falls linearly to this share of its peak, and in fine-tuning on to zero.
_FINE_TUNE_RATE = 0.35


def train_base(clips: list[Clip], batches: int, work: Path) -> nn.Sequential:
    """Train in rounds, mining hard negatives after each. Rounds saved in ``work`` are not rerun."""
    torch.manual_seed(0)
    model, untested = network.build(), [clip for clip in clips if clip.fold is None]
    work.mkdir(parents=True, exist_ok=True)
    for number, schedule in enumerate(
        np.array_split(np.linspace(1, _FINE_TUNE_RATE, batches), _ROUNDS)
    ):
        checkpoint = work / f"base-{batches}-round-{number}.pt"
        if not checkpoint.exists():
            negatives = hard_negatives(model, untested) if number else []
            _train(model, untested + negatives, schedule, seed=number)
            torch.save(model.state_dict(), checkpoint)
        model.load_state_dict(torch.load(checkpoint, weights_only=True))
        model.eval()
    return model


def fine_tune(start: nn.Sequential, clips: list[Clip], batches: int) -> nn.Sequential:
    """A copy of the base, trained on these clips too."""
    model = deepcopy(start)
    _train(model, clips, np.linspace(_FINE_TUNE_RATE, 0, batches), seed=_ROUNDS)
    return model


def _train(model: nn.Sequential, clips: list[Clip], schedule: np.ndarray, *, seed: int) -> None:
    torch.manual_seed(seed)  # So that a run that is stopped and resumed has the same dropout.
    losses, mean = network.train(model, clips, schedule, seed), 0.0
    for done, loss in enumerate(
        bar := progress_bar(losses, total=len(schedule), mininterval=30), 1
    ):
        mean += (loss - mean) / min(done, 300)
        bar.set_postfix(loss=f"{mean:.3f}", refresh=False)
