"""Our own detector: a small convolutional network on mel spectra."""

import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from musiclib.files import PACKAGE_DATA
from musiclib.vocals import features
from musiclib.vocals.blocks import with_context
from musiclib.vocals.features import HOP, SPECTRA_PER_STEP, STEPS_PER_S

MODEL_FILE = PACKAGE_DATA / "vocal_network.tflite"
REACH_STEPS = 35  # No sound farther off than this reaches a step's output.

_PIECE_STEPS = 40 * STEPS_PER_S
_ONE_AT_A_TIME = threading.Lock()
_SPECTRA_AT_ONCE = 200  # These stay in the processor's cache.


def listen(
    blocks: Iterable[np.ndarray], *, model: Path = MODEL_FILE
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """From blocks of whole steps, yield log odds of "vocal" by step, and embeddings by second."""
    size, margin = _PIECE_STEPS * SPECTRA_PER_STEP, REACH_STEPS * SPECTRA_PER_STEP
    length, reach = size + 2 * margin, margin + features.LEVEL_REACH_STEPS * SPECTRA_PER_STEP
    for power, piece in with_context(_mel_power(blocks), size=size, reach=reach):
        first = max(piece.start - margin, 0)
        seen = features.network_input(power)[first : first + length]
        if len(seen) < length:  # Readying the model for a new length costs more than running it.
            seen = np.pad(seen, ((0, length - len(seen)), (0, 0), (0, 0)), "symmetric")
        start, stop = ((at - first) // SPECTRA_PER_STEP for at in (piece.start, piece.stop))
        log_odds, embeddings = (rows[start:stop] for rows in _run(model, seen))
        yield log_odds[:, 0], features.each_second(embeddings)


def _run(model: Path, seen: np.ndarray) -> list[np.ndarray]:
    """The model's outputs, the narrower first, as (steps, width)."""
    with _ONE_AT_A_TIME:
        interpreter, source, outputs = _ready(model, seen.shape)
        interpreter.set_tensor(source, seen[None])
        interpreter.invoke()
        return [interpreter.get_tensor(output)[0, :, 0] for output in outputs]


@lru_cache(maxsize=1)
def _ready(model: Path, shape: tuple[int, ...]) -> tuple[Interpreter, int, list[int]]:
    interpreter = Interpreter(model_content=model.read_bytes(), num_threads=1)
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
