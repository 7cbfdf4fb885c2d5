"""Our own detector: a small convolutional network on mel spectra."""

from collections.abc import Iterable, Iterator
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
_SPECTRA_AT_ONCE = 200  # These stay in the processor's cache.


def listen(
    blocks: Iterable[np.ndarray], *, model: Path = MODEL_FILE
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """From blocks of whole steps, yield log odds of "vocal" by step, and embeddings by second."""
    interpreter = Interpreter(model_content=model.read_bytes(), num_threads=1)
    source = interpreter.get_input_details()[0]["index"]
    by_width = sorted(interpreter.get_output_details(), key=lambda output: output["shape"][-1])
    size, margin = _PIECE_STEPS * SPECTRA_PER_STEP, REACH_STEPS * SPECTRA_PER_STEP
    for power, piece in with_context(
        _mel_power(blocks),
        size=size,
        reach=margin + features.LEVEL_REACH_STEPS * SPECTRA_PER_STEP,
    ):
        # All but the last are of one length, because a new length takes longer than a run.
        first = max(piece.start - margin, 0)
        seen = features.network_input(power)[None, first : first + size + 2 * margin]
        interpreter.resize_tensor_input(source, seen.shape)
        interpreter.allocate_tensors()
        interpreter.set_tensor(source, seen)
        interpreter.invoke()
        start, stop = ((at - first) // SPECTRA_PER_STEP for at in (piece.start, piece.stop))
        log_odds, embeddings = (
            interpreter.get_tensor(output["index"])[0, start:stop, 0] for output in by_width
        )
        middles = np.arange(0, stop - start, STEPS_PER_S) + STEPS_PER_S // 2
        yield log_odds[:, 0], embeddings.take(middles, axis=0, mode="clip")


def _mel_power(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    overhang = (features.WINDOW - HOP) // 2
    for samples, piece in with_context(blocks, size=_SPECTRA_AT_ONCE * HOP, reach=overhang):
        missing = (overhang - piece.start, piece.stop + overhang - len(samples))
        yield features.mel_power(features.spectra(np.pad(samples, missing)))
