"""Sound as the bytes of a 16-bit WAV or an MP3 file."""

import io
import wave
from collections.abc import Iterable

import lameenc
import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

_BLOCK_SAMPLES = 1 << 16
_MP3_BITS_A_SAMPLE = 8 / 3
_QUICK_MP3_SEARCH = 7  # three times as fast as the default


def encode(sound: Samples | Iterable[Samples], sample_rate: int, suffix: str) -> bytes:
    """Mono samples from -1 to 1, whole or in blocks, as a ``.wav`` or ``.mp3`` file."""
    blocks: Iterable[Samples] = sound
    if isinstance(sound, np.ndarray):
        blocks = np.array_split(sound, len(sound) // _BLOCK_SAMPLES + 1)
    pcm = ((np.clip(block, -1, 1) * (2**15 - 1)).astype(np.int16).tobytes() for block in blocks)
    return (_mp3 if suffix == ".mp3" else _wav)(pcm, sample_rate)


def _mp3(pcm: Iterable[bytes], sample_rate: int) -> bytes:
    encoder = lameenc.Encoder()
    encoder.set_channels(1)
    encoder.set_in_sample_rate(sample_rate)
    encoder.set_bit_rate(round(_MP3_BITS_A_SAMPLE * sample_rate / 1000))
    encoder.set_quality(_QUICK_MP3_SEARCH)
    return b"".join([*map(encoder.encode, pcm), encoder.flush()])


def _wav(pcm: Iterable[bytes], sample_rate: int) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, sample_rate, 0, "NONE", ""))
        for block in pcm:
            sound.writeframesraw(block)
    return file.getvalue()
