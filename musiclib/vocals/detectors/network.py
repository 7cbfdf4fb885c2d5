"""Our own detector: a small convolutional network on mel spectra."""

import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from musiclib.files import PACKAGE_DATA
from musiclib.vocals import features
from musiclib.vocals.blocks import with_context
from musiclib.vocals.detectors.litert import litert
from musiclib.vocals.detectors.registry import Predictor
from musiclib.vocals.features import HOP, SPECTRA_PER_STEP, STEPS_PER_S

MODEL_FILE = PACKAGE_DATA / "vocal_network.tflite"
REACH_STEPS = 35  # The network's receptive field, on either side of a step.

_PIECE_STEPS = 40 * STEPS_PER_S
_ONE_AT_A_TIME = threading.Lock()
_SPECTRA_AT_ONCE = 200  # These stay in the processor's cache.


def load(model: Path = MODEL_FILE) -> Predictor:
    """The shipped network, or another ``.tflite`` file that its training wrote."""
    litert()
    return partial(_predict, model)


def _predict(model: Path, blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    size, margin = _PIECE_STEPS * SPECTRA_PER_STEP, REACH_STEPS * SPECTRA_PER_STEP
    length, reach = size + 2 * margin, margin + features.LEVEL_REACH_STEPS * SPECTRA_PER_STEP
    for power, piece in with_context(_mel_power(blocks), size=size, reach=reach):
        first = max(piece.start - margin, 0)
        inputs = features.network_input(power)[first : first + length]
        if len(inputs) < length:  # Resizing the model costs more than running it.
            inputs = np.pad(inputs, ((0, length - len(inputs)), (0, 0), (0, 0)), "symmetric")
        start, stop = ((at - first) // SPECTRA_PER_STEP for at in (piece.start, piece.stop))
        logits, embeddings = (rows[start:stop] for rows in _run(model, inputs))
        yield logits[:, 0], features.each_second(embeddings)


def _run(model: Path, inputs: np.ndarray) -> list[np.ndarray]:
    """The model's outputs, the narrower first, as (steps, width)."""
    with _ONE_AT_A_TIME:
        interpreter, source, outputs = _interpreter(model, inputs.shape)
        interpreter.set_tensor(source, inputs[None])
        interpreter.invoke()
        return [interpreter.get_tensor(output)[0, :, 0] for output in outputs]


@lru_cache(maxsize=1)
def _interpreter(model: Path, shape: tuple[int, ...]) -> tuple[Any, int, list[int]]:
    interpreter = litert().Interpreter(model_content=model.read_bytes(), num_threads=1)
    source = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(source, (1, *shape))
    interpreter.allocate_tensors()
    outputs = sorted(interpreter.get_output_details(), key=lambda output: output["shape"][-1])
    return interpreter, source, [output["index"] for output in outputs]


def _mel_power(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    overhang = (features.WINDOW - HOP) // 2
    for samples, piece in with_context(blocks, size=_SPECTRA_AT_ONCE * HOP, reach=overhang):
        missing = (overhang - piece.start, piece.stop + overhang - len(samples))
        padded = np.pad(samples, missing) if any(missing) else samples
        yield features.mel_power(features.spectra(padded))
