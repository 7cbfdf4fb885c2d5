"""The trained network as a LiteRT model in 8-bit arithmetic. Only this needs TensorFlow."""

import numpy as np
import tensorflow as tf
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from training.vocals.network import Layer


def export(model: nn.Sequential, inputs: np.ndarray) -> bytes:
    """A model of the log odds and the embedding. ``inputs`` set the range of its numbers."""
    *layers, head = model.eval()

    def run(x: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        for layer in layers:
            assert isinstance(layer, Layer)
            y = tf.nn.relu(_convolve(x, fuse_conv_bn_eval(layer.convolve, layer.normalise)))
            x = x + y if layer.residual else y
        return _convolve(x, head, outputs=1), x

    # A fixed length converts to plain convolutions, which resize freely.
    graph = tf.function(run).get_concrete_function(tf.TensorSpec((1, *inputs.shape[1:])))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([each[None]] for each in inputs)
    return converter.convert()


def _convolve(x: tf.Tensor, layer: nn.Conv2d, *, outputs: int | None = None) -> tf.Tensor:
    kernel, bias = (each.detach().numpy()[:outputs] for each in (layer.weight, layer.bias))
    padding = "SAME" if layer.stride == (1, 1) and any(layer.padding) else "VALID"
    if layer.stride != (1, 1):  # TensorFlow's own padding would be lopsided.
        x = tf.pad(x, [(0, 0), *((each, each) for each in layer.padding), (0, 0)])
    kernel = kernel.transpose(2, 3, 1, 0)
    return tf.nn.conv2d(x, kernel, layer.stride, padding, dilations=layer.dilation) + bias
