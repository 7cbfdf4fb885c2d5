"""The trained network as a LiteRT model in 8-bit arithmetic."""

from copy import deepcopy

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import Quantizer, recipe
from torch import Tensor, nn


class _Detector(nn.Module):
    """What ships: the logit of "vocal" and the embedding, each as (1, steps, 1, width)."""

    def __init__(self, model: nn.Sequential) -> None:
        super().__init__()
        # The converter misreads weights that are stored with their channels last.
        plain = deepcopy(model).to(memory_format=torch.contiguous_format)
        self.layers, self.head = plain[:-1], plain[-1]

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self.layers(inputs.permute(0, 3, 1, 2))
        logits = nn.functional.conv2d(embeddings, self.head.weight[:1], self.head.bias[:1])
        return logits.permute(0, 2, 3, 1), embeddings.permute(0, 2, 3, 1)


def export(model: nn.Sequential, inputs: np.ndarray) -> bytes:
    """A model's file, which resizes to any length. ``inputs`` set the range of its numbers."""
    converted = litert_torch.convert(_Detector(model).eval(), (torch.from_numpy(inputs[:1]),))
    quantizer = Quantizer(bytearray(converted.model_content()), recipe.static_wi8_ai8())
    in_float = {"INPUT": ".*", "CONV_2D": "output", "OUTPUT": ".*"}  # The ends, and the head.
    for operation, names in in_float.items():
        quantizer.update_quantization_recipe(names, operation, algorithm_key="no_quantize")
    ranges = quantizer.calibrate({"serving_default": [{"args_0": each[None]} for each in inputs]})
    return bytes(quantizer.quantize(ranges).quantized_model)
