"""FireRedVAD's event detector, from its published weights: the best small peer that we know.

It is a deep feed-forward sequential memory network (DFSMN) on Kaldi's log filterbanks. Its weights
(Apache-2.0) are in the outside data, and are never shipped.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import conv1d, pad

from musiclib.vocals.blocks import with_context
from musiclib.vocals.features import SAMPLE_RATE, SAMPLES_PER_STEP, each_second
from training.outside_data import data_folder

_WINDOW, _HOP, _FFT = 400, 160, 512
_BANDS = 80
_PRE_EMPHASIS = 0.97
_MEMORY_REACH = (19, 20)  # Frames before, and after.


class FireRedVad(nn.Module):
    """From (batch, samples) of sound to (batch, frames, 3) logits: speech, singing and music."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        window = torch.hann_window(_WINDOW, periodic=False) ** 0.85  # Povey's.
        for name, array in {**np.load(weights), "window": window, "mel": _mel_filters()}.items():
            self.register_buffer(name, torch.as_tensor(array, dtype=torch.float32))

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        x = (self._filterbanks(samples) - self.mean) / self.deviation
        x = (x @ self.first + self.first_bias).relu()
        x = _with_memory((x @ self.second + self.second_bias).relu(), self.taps[0])
        for up, bias, down, taps in zip(
            self.up, self.up_bias, self.down, self.taps[1:], strict=True
        ):
            x = x + _with_memory((x @ up + bias).relu() @ down, taps)
        return (x @ self.hidden + self.hidden_bias).relu() @ self.out + self.out_bias

    @torch.no_grad()
    def voice_probabilities(self, samples: torch.Tensor) -> torch.Tensor:
        """The likelier of speech and singing, averaged over each of our steps: (batch, steps)."""
        overhang = (_WINDOW - _HOP) // 2
        frames = self(pad(samples, (overhang, overhang)))[..., :2].amax(dim=-1).float().sigmoid()
        return frames.unflatten(1, (-1, SAMPLES_PER_STEP // _HOP)).mean(dim=-1)

    def predict(self, blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """As one of our detectors would, though with no embedding."""
        for samples, piece in with_context(blocks, size=60 * SAMPLE_RATE, reach=2 * SAMPLE_RATE):
            logits = self.voice_probabilities(torch.tensor(samples[None]))[0].logit(1e-6).numpy()
            steps = logits[piece.start // SAMPLES_PER_STEP : piece.stop // SAMPLES_PER_STEP]
            yield steps, each_second(steps[:, None])

    def _filterbanks(self, samples: torch.Tensor) -> torch.Tensor:
        frames = (samples * 2**15).unfold(1, _WINDOW, _HOP)
        frames = frames - frames.mean(dim=-1, keepdim=True)
        frames = frames - _PRE_EMPHASIS * torch.cat([frames[..., :1], frames[..., :-1]], dim=-1)
        power = torch.fft.rfft(frames * self.window, _FFT).abs().square()
        return (power @ self.mel).clamp(min=torch.finfo(torch.float32).eps).log()


def load_fireredvad() -> FireRedVad:
    """The detector, with the weights in the outside data."""
    return FireRedVad(data_folder() / "fireredvad" / "weights.npz")


def _with_memory(x: torch.Tensor, taps: torch.Tensor) -> torch.Tensor:
    return x + conv1d(pad(x.mT, _MEMORY_REACH), taps.T[:, None], groups=x.shape[-1]).mT


def _mel_filters() -> np.ndarray:
    """Kaldi's triangles, which are straight on the mel scale, from 20 Hz up."""
    bins = np.log1p(np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700)
    corners = np.linspace(np.log1p(20 / 700), bins[-1], _BANDS + 2)
    return np.stack([np.interp(bins, corners[at : at + 3], [0, 1, 0]) for at in range(_BANDS)], 1)
