"""Our own logistic regression on YAMNet's embeddings of five-second windows.

The method is that of Musixmatch's article "Using AI to detect instrumental tracks". The weights are
ours, and YAMNet's own class scores are not used.

YAMNet is Google's classifier of sound events (Plakal and Ellis 2020; Apache-2.0). It is not
shipped: it comes from the file that ``MUSICLIB_YAMNET`` names, or is downloaded once.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA, cache_folder
from musiclib.vocals.blocks import with_context
from musiclib.vocals.detectors.litert import litert
from musiclib.vocals.detectors.registry import Predictor
from musiclib.vocals.features import SAMPLE_RATE, STEPS_PER_S

REGRESSOR_FILE = PACKAGE_DATA / "vocal_regressor.npy"
SHA256 = "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de"
URLS = (
    "https://tfhub.dev/google/lite-model/yamnet/classification/tflite/1?lite-format=tflite",
    "https://storage.googleapis.com/mediapipe-assets/"
    "yamnet_audio_classifier_with_metadata.tflite?generation=1661875980774466",
)

_FRAME_SAMPLES = 15_600
_EMBEDDING_TENSOR = 115  # tower0/network/layer28/reduce_mean
_REACH_S = 2
_RMS = 0.1
_TIMEOUT_S = 10


def load() -> Predictor:
    """The shipped regressor. YAMNet is downloaded now, if it is not on this machine."""
    litert()
    _with_embedding(yamnet_file())
    weights = np.load(REGRESSOR_FILE)
    return lambda blocks: (regress(windows, weights) for windows in embed_windows(blocks))


def regress(windows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Apply a logistic regression to YAMNet's embeddings.

    Parameters
    ----------
    windows : ndarray, shape (seconds, 2048)
        From ``embed_windows``.
    weights : ndarray, shape (2049,)
        The coefficients, and last the bias.

    Returns
    -------
    logits : ndarray, shape (steps,)
    embeddings : ndarray, shape (seconds, 1024)
        The mean embedding of each five-second window.
    """
    logits = windows @ weights[:-1] + weights[-1]
    return logits.repeat(STEPS_PER_S), windows[:, windows.shape[1] // 2 :]


def embed_windows(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Embed each second with YAMNet.

    Parameters
    ----------
    blocks : iterable of ndarray, shape (samples,)
        Float32 mono sound at ``SAMPLE_RATE``.

    Yields
    ------
    ndarray, shape (seconds, 2048)
        Each second's embedding, and then the mean of the five seconds centred on it.
    """
    for frames, piece in with_context(_embed_seconds(blocks), size=60, reach=_REACH_S):
        means = [
            frames[max(at - _REACH_S, 0) : at + _REACH_S + 1].mean(axis=0)
            for at in range(piece.start, piece.stop)
        ]
        yield np.hstack([frames[piece], means])


def _embed_seconds(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    model = _with_embedding(yamnet_file())
    interpreter = litert().Interpreter(model_content=model, num_threads=1)
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]["index"]
    scale, zero = interpreter.get_output_details()[-1]["quantization"]
    for samples, second in with_context(blocks, size=SAMPLE_RATE, reach=_REACH_S * SAMPLE_RATE):
        frame = np.resize(samples[second], _FRAME_SAMPLES)
        interpreter.set_tensor(source, frame * (_RMS / (samples.std() + 1e-9)))
        interpreter.invoke()
        yield (interpreter.get_tensor(_EMBEDDING_TENSOR)[0, 0].astype(np.float32) - zero) * scale


def yamnet_file() -> Path:
    """Where YAMNet is on this machine, after downloading it if need be."""
    if named := os.environ.get("MUSICLIB_YAMNET"):
        if not Path(named).is_file():
            raise MusiclibError("MUSICLIB_YAMNET names a file that does not exist.")
        return Path(named)

    import pooch

    pooch.get_logger().setLevel("WARNING")
    for url in URLS:
        try:
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_S)
            folder = cache_folder("yamnet")
            return Path(pooch.retrieve(url, SHA256, "yamnet.tflite", folder, downloader=downloader))
        except (OSError, ValueError) as error:
            reason = _reason(error)
    raise MusiclibError(
        f"YAMNet could not be downloaded from Google, because {reason}; try later, or set "
        "MUSICLIB_YAMNET to a copy of yamnet.tflite."
    )


def _reason(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError):
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return "the server could not be reached"
    if isinstance(error, OSError):
        return "the cache folder cannot be written"
    return "the file that came has the wrong checksum"


@cache
def _with_embedding(path: Path) -> bytes:
    """The model, with its embedding added to its outputs."""
    import flatbuffers

    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise MusiclibError("MUSICLIB_YAMNET names a file that is not Google's yamnet.tflite.")
    model = litert("schema_py_generated").ModelT.InitFromPackedBuf(content)
    model.subgraphs[0].outputs = [*model.subgraphs[0].outputs, _EMBEDDING_TENSOR]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
