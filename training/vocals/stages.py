"""The order of training: a long base that hears no tested artist, and short finishes from it."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from training.vocals import network
from training.vocals.clips import Clip
from training.vocals.mistakes import mistake_clips

_ROUNDS = 6
_HANDOVER_PACE = 0.35  # The learning rate falls steadily to this share, and in a finish to zero.


def base(clips: list[Clip], batches: int, work: Path) -> nn.Sequential:
    """Train in rounds, each on the last one's mistakes. Those kept in ``work`` are not rerun."""
    torch.manual_seed(0)
    model, untested = network.build(), [clip for clip in clips if clip.fold is None]
    work.mkdir(parents=True, exist_ok=True)
    for number, paces in enumerate(
        np.array_split(np.linspace(1, _HANDOVER_PACE, batches), _ROUNDS)
    ):
        kept = work / f"base-{batches}-round-{number}.pt"
        if not kept.exists():
            mistakes = mistake_clips(model, untested) if number else []
            _learn(model, untested + mistakes, paces, seed=number)
            torch.save(model.state_dict(), kept)
        model.load_state_dict(torch.load(kept, weights_only=True))
        model.eval()
    return model


def finish(start: nn.Sequential, clips: list[Clip], batches: int) -> nn.Sequential:
    """A copy of the base, trained on these clips too."""
    model = deepcopy(start)
    _learn(model, clips, np.linspace(_HANDOVER_PACE, 0, batches), seed=_ROUNDS)
    return model


def _learn(model: nn.Sequential, clips: list[Clip], paces: np.ndarray, *, seed: int) -> None:
    losses, mean = network.learn(model, clips, paces, seed), 0.0
    for done, loss in enumerate(bar := tqdm(losses, total=len(paces), mininterval=30), 1):
        mean += (loss - mean) / min(done, 300)
        bar.set_postfix(loss=f"{mean:.3f}", refresh=False)
