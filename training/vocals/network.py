"""The network, and its training loop."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from musiclib.vocals.features import BANDS
from training.vocals.clips import Clip
from training.vocals.mixing import SHARE_BANDS, Mixer

BATCH = 16

# Channels, kernel and stride, over (time, frequency).
_SPECTRAL_LAYERS = (
    (16, (3, 5), (1, 2)),
    (32, (3, 3), (2, 1)),
    (32, (3, 3), (1, 2)),
    (64, (3, 3), (2, 2)),
    (64, (3, 3), (1, 1)),
    (64, (3, 3), (1, 2)),
)
_DILATIONS = (1, 2, 4, 8, 16)
_WIDTH = 160
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.1
_WARM_UP_BATCHES = 100
_LABEL_SMOOTHING = 0.02
_DROPOUT = 0.05

Pair = tuple[int, int]


class Layer(nn.Module):
    """A convolution, normalised and rectified. It is residual if it keeps its input's shape."""

    def __init__(
        self, inputs: int, outputs: int, kernel: Pair, stride: Pair = (1, 1), dilation: int = 1
    ) -> None:
        super().__init__()
        padding = (kernel[0] // 2 * dilation, kernel[1] // 2 if kernel[0] > 1 else 0)
        self.convolve = nn.Conv2d(
            inputs, outputs, kernel, stride, padding, (dilation, 1), bias=False
        )
        self.normalise = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == (1, 1) and kernel[0] > 1

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = self.normalise(self.convolve(x)).relu_()
        if y.shape[3] == 1:
            y = nn.functional.dropout(y, _DROPOUT, self.training)
        return x + y if self.residual else y


def build() -> nn.Sequential:
    """A new network, which gives 1 + SHARE_BANDS logits a step.

    The first is for "vocal". The rest give the voice's share of each band, an auxiliary task
    that is only there to teach the network what a voice looks like.
    """
    layers, inputs, bands = [], 2, BANDS
    for outputs, kernel, stride in _SPECTRAL_LAYERS:
        layers.append(Layer(inputs, outputs, kernel, stride))
        inputs, bands = outputs, bands // stride[1]
    layers.append(Layer(inputs, _WIDTH, (1, bands)))
    layers += [Layer(_WIDTH, _WIDTH, (3, 1), dilation=dilation) for dilation in _DILATIONS]
    head = nn.Conv2d(_WIDTH, 1 + SHARE_BANDS, 1)
    nn.init.zeros_(head.weight)
    return nn.Sequential(*layers, head).to(memory_format=torch.channels_last)


def logits(model: nn.Module, inputs: torch.Tensor) -> torch.Tensor:
    """From a batch of ``features.network_input`` to (batch, steps, 1 + SHARE_BANDS)."""
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        return model(inputs.permute(0, 3, 1, 2)).float()[..., 0].mT


class _Batches(torch.utils.data.IterableDataset):
    def __init__(self, clips: Sequence[Clip], seed: int) -> None:
        self._clips, self._seed = clips, seed

    def __iter__(self) -> Iterator[list[np.ndarray]]:
        mixer = Mixer(self._clips, seed=self._seed)
        while True:
            yield mixer.batch(BATCH)


def train(
    model: nn.Sequential, clips: Sequence[Clip], schedule: np.ndarray, seed: int
) -> Iterator[float]:
    """Train on one batch for each value of the learning-rate schedule, and yield its loss.

    The schedule's values are shares of the peak learning rate.

    The inner kernels follow Muon (Jordan et al. 2024), and the rest Adam. Another process mixes.
    """
    kernels = [layer.convolve.weight for layer in model[1:-1]]
    matrices = [_as_matrix(kernel.detach()) for kernel in kernels]  # Muon takes nothing else.
    others = [each for each in model.parameters() if all(each is not k for k in kernels)]
    optimizers = (
        torch.optim.Muon(matrices, weight_decay=_WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(others, betas=(0.9, 0.99), fused=True),
    )
    rates = (
        _LEARNING_RATE
        * schedule
        * np.minimum(np.arange(1, len(schedule) + 1) / _WARM_UP_BATCHES, 1)
    )
    batches = torch.utils.data.DataLoader(
        _Batches(clips, seed), None, num_workers=1, prefetch_factor=16
    )
    model.train()
    for rate, (inputs, vocal, share, known) in zip(rates, batches, strict=False):
        found = logits(model, inputs)
        loss = cross_entropy(found[..., 0], vocal * (1 - _LABEL_SMOOTHING) + _LABEL_SMOOTHING / 4)
        model.zero_grad()
        (loss + cross_entropy(found[..., 1:], share, known[..., None])).backward()
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        yield loss.item()


def _as_matrix(kernel: torch.Tensor) -> torch.Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
