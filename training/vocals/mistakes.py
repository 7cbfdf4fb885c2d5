"""The instrumental passages that a network is most tempted to call singing, to learn from again."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from musiclib.vocals import features
from musiclib.vocals.features import SAMPLE_RATE, SPECTRA_PER_S, STEPS_PER_S
from training.vocals.clips import LABELS_PER_S, Clip
from training.vocals.network import logits

_SETS = ("games", "instrumental", "riffs")  # The stems' backings may keep a trace of voice.
_PASSAGE_S = 12
_PASSAGES = 500
_MOST_PER_CLIP = 5
_SURELY_A_VOICE = 0.85  # Some of the games' tracks do have a choir or a sample.


def mistake_clips(model: nn.Module, clips: Iterable[Clip]) -> list[Clip]:
    """The worst passages, each with the artist and fold of its clip."""
    passages = []
    for clip in clips:
        if clip.set in _SETS and len(clip.backing) > (_PASSAGE_S + 1) * SAMPLE_RATE:
            chances = _chances(model, clip)
            worst = [at for at in np.argsort(-chances) if chances[at] < _SURELY_A_VOICE]
            passages += [(chances[at], _passage(clip, at)) for at in worst[:_MOST_PER_CLIP]]
    return [clip for _, clip in sorted(passages, key=lambda each: -each[0])[:_PASSAGES]]


@torch.no_grad()
def _chances(model: nn.Module, clip: Clip) -> np.ndarray:
    """The mean likelihood of "vocal" in each passage."""
    power, size = features.mel_power(features.spectra(clip.mix())), _PASSAGE_S * SPECTRA_PER_S
    seen = torch.from_numpy(features.network_input(power[: len(power) // size * size]))
    chances = logits(model, seen[None])[0, :, 0].sigmoid().numpy()
    return chances.reshape(-1, _PASSAGE_S * STEPS_PER_S).mean(axis=1)


def _passage(clip: Clip, number: int) -> Clip:
    backing = clip.backing[number * _PASSAGE_S * SAMPLE_RATE :][: _PASSAGE_S * SAMPLE_RATE]
    return replace(
        clip, set="mistakes", backing=backing, vocal=clip.vocal[: _PASSAGE_S * LABELS_PER_S]
    )
