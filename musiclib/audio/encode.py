"""Sound as the bytes of a 16-bit WAV or an MP3 file."""

import io
import wave
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

_BLOCK_SAMPLES = 1 << 16
_MP3_BITS_A_SAMPLE = 8 / 3
_QUICK_MP3_SEARCH = 7  # three times as fast as the default


def encode(sound: Samples | Iterable[Samples], sample_rate: int, suffix: str) -> bytes:
    """Encode mono sound.

    Parameters
    ----------
    sound : ndarray, shape (samples,), or an iterable of them
        Samples from -1 to 1, whole or in blocks.
    sample_rate : int
        In Hz. MP3 allows only the usual rates, from 8,000 to 48,000.
    suffix : {".wav", ".mp3"}

    Returns
    -------
    bytes
        The content of the file.
    """
    blocks: Iterable[Samples] = sound
    if isinstance(sound, np.ndarray):
        blocks = np.array_split(sound, len(sound) // _BLOCK_SAMPLES + 1)
    pcm = ((np.clip(block, -1, 1) * (2**15 - 1)).astype(np.int16) for block in blocks)
    return (_mp3 if suffix == ".mp3" else _wav)(pcm, sample_rate)


def _mp3(pcm: Iterable[NDArray[np.int16]], sample_rate: int) -> bytes:
    import av  # Writing a WAV should not wait for it.

    encoder = av.CodecContext.create("libmp3lame", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout, encoder.format = sample_rate, "mono", "s16p"
    encoder.bit_rate = round(_MP3_BITS_A_SAMPLE * sample_rate / 1000) * 1000
    encoder.options = {"compression_level": str(_QUICK_MP3_SEARCH)}
    file = io.BytesIO()
    for block in filter(len, pcm):
        frame = av.AudioFrame.from_ndarray(block[None], "s16p", "mono")
        frame.sample_rate = sample_rate
        file.writelines(encoder.encode(frame))
    file.writelines(encoder.encode(None))
    return file.getvalue()


def _wav(pcm: Iterable[NDArray[np.int16]], sample_rate: int) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, sample_rate, 0, "NONE", ""))
        for block in pcm:
            sound.writeframesraw(block.tobytes())
    return file.getvalue()
