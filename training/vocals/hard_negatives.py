"""Hard negatives: the instrumental passages to which a network gives most vocal probability."""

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
_MAX_PROBABILITY = 0.85  # Above this, a game's track may really have a choir or a sampled voice.


def hard_negatives(model: nn.Module, clips: Iterable[Clip]) -> list[Clip]:
    """The worst passages, each with the artist and fold of its clip."""
    passages = []
    for clip in clips:
        if clip.set in _SETS and len(clip.backing) > (_PASSAGE_S + 1) * SAMPLE_RATE:
            probabilities = _probabilities(model, clip)
            worst = [
                at for at in np.argsort(-probabilities) if probabilities[at] < _MAX_PROBABILITY
            ]
            passages += [(probabilities[at], _passage(clip, at)) for at in worst[:_MOST_PER_CLIP]]
    return [clip for _, clip in sorted(passages, key=lambda each: -each[0])[:_PASSAGES]]


@torch.no_grad()
def _probabilities(model: nn.Module, clip: Clip) -> np.ndarray:
    """The mean probability of "vocal" in each passage."""
    power, size = features.mel_power(features.spectra(clip.mix())), _PASSAGE_S * SPECTRA_PER_S
    inputs = torch.from_numpy(features.network_input(power[: len(power) // size * size]))
    probabilities = logits(model, inputs[None])[0, :, 0].sigmoid().numpy()
    return probabilities.reshape(-1, _PASSAGE_S * STEPS_PER_S).mean(axis=1)


def _passage(clip: Clip, number: int) -> Clip:
    backing = clip.backing[number * _PASSAGE_S * SAMPLE_RATE :][: _PASSAGE_S * SAMPLE_RATE]
    return replace(
        clip, set="hard negatives", backing=backing, vocal=clip.vocal[: _PASSAGE_S * LABELS_PER_S]
    )
