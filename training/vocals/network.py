"""The network, how it learns, and its conversion for LiteRT."""

from collections.abc import Iterator

import keras
import tensorflow as tf
from keras import layers

from musiclib.vocals.features import BANDS, SPECTRA_PER_STEP
from training.vocals.mixing import SHARE_BANDS, Mixer
from training.vocals.tracks import CROP_STEPS

BATCH = 16

# Channels, kernel and stride, over (time, frequency).
_SPECTRAL_LAYERS = (
    (16, (3, 5), (1, 2)),
    (32, (3, 3), (2, 1)),
    (32, (3, 3), (1, 2)),
    (64, (3, 3), (2, 2)),
    (64, (3, 3), (1, 2)),
)
_DILATIONS = (1, 2, 4, 8, 16)
_WIDTH = 128
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.1
_WARM_UP_BATCHES = 100
_LABEL_DOUBT = 0.02


def build(steps: int | None = None) -> keras.Model:
    """From ``features.network_input`` to (batch, steps, 1, 1 + SHARE_BANDS) logits.

    The first is for "vocal". The rest give the voice's share of each band, a second task that is
    only there to teach the network what a voice looks like.
    """

    def convolve(
        x: tf.Tensor, channels: int, kernel: tuple[int, int], **options: object
    ) -> tf.Tensor:
        x = layers.Conv2D(channels, kernel, use_bias=False, **{"padding": "same"} | options)(x)
        return layers.ReLU()(layers.BatchNormalization()(x))

    x = spectra = keras.Input((steps and steps * SPECTRA_PER_STEP, BANDS, 2))
    for channels, kernel, strides in _SPECTRAL_LAYERS:
        x = convolve(x, channels, kernel, strides=strides)
    x = convolve(layers.Dropout(0.1)(x), _WIDTH, (1, x.shape[2]), padding="valid")
    for dilation in _DILATIONS:
        x += layers.Dropout(0.1)(convolve(x, _WIDTH, (3, 1), dilation_rate=(dilation, 1)))
    return keras.Model(spectra, layers.Conv2D(1 + SHARE_BANDS, 1, kernel_initializer="zeros")(x))


class Muon(keras.optimizers.AdamW):
    """AdamW, except that the inner kernels follow their orthogonalised momentum.

    This is Muon (Jordan et al. 2024). Keras's own leaves out convolutions.
    """

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, rate: tf.Tensor) -> None:
        if len(variable.shape) < 4 or min(variable.shape[2:]) < 16 or variable.shape[3] % 16:
            super().update_step(gradient, variable, rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        self.assign(momentum, 0.95 * momentum + gradient)
        x = tf.reshape(gradient + 0.95 * momentum, (-1, variable.shape[3]))
        x /= tf.norm(x) + 1e-9
        for _ in range(5):
            gram = tf.matmul(x, x, transpose_a=True)
            x = 3.4445 * x + x @ (-4.775 * gram + 2.0315 * gram @ gram)
        self.assign_sub(variable, rate * 0.2 * x.shape[0] ** 0.5 * tf.reshape(x, variable.shape))


def learn(model: keras.Model, mixer: Mixer, batches: int, *, anneal: bool) -> Iterator[float]:
    """Train, and yield each batch's loss. Annealing lowers the learning rate steadily to zero."""
    optimizer = Muon(_LEARNING_RATE, weight_decay=_WEIGHT_DECAY, beta_2=0.99)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    cross_entropy = tf.nn.sigmoid_cross_entropy_with_logits

    @tf.function
    def step(inputs: tf.Tensor, vocal: tf.Tensor, share: tf.Tensor, known: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = model(inputs, training=True)[:, :, 0]
            target = vocal * (1 - _LABEL_DOUBT) + _LABEL_DOUBT / 4
            loss = tf.reduce_mean(cross_entropy(target, logits[..., 0]))
            total = loss + 2 * tf.reduce_mean(
                known[..., None] * cross_entropy(share, logits[..., 1:])
            )
        optimizer.apply(tape.gradient(total, model.trainable_weights), model.trainable_weights)
        return loss

    for done in range(batches):
        scale = min((done + 1) / _WARM_UP_BATCHES, 1 - anneal * done / batches)
        optimizer.learning_rate = _LEARNING_RATE * scale
        yield float(step(*mixer.batch(BATCH)))


def convert(model: keras.Model, mixer: Mixer) -> bytes:
    """A LiteRT model in 8-bit arithmetic, whose outputs are the log odds and the embedding."""
    fixed = build(CROP_STEPS)  # A fixed length converts to plain convolutions, which resize freely.
    fixed.set_weights(model.get_weights())
    head = fixed.layers[-1]
    vocal = layers.Conv2D(1, 1)
    exported = keras.Model(fixed.input, [vocal(head.input), head.input])
    vocal.set_weights([weights[..., :1] for weights in head.get_weights()])
    run = tf.function(lambda x: exported(x, training=False))
    graph = run.get_concrete_function(tf.TensorSpec((1, *fixed.input.shape[1:])))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([each[None]] for each in mixer.batch(128)[0])
    return converter.convert()
