"""Sound as the bytes of a 16-bit WAV or an MP3 file."""

import io
from collections.abc import Iterable

import av
import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

_BLOCK_SAMPLES = 1 << 18
_MP3_BITS_A_SAMPLE = 3
_QUICK_MP3_SEARCH = "7"  # three times as fast as the default


def encode(sound: Samples | Iterable[Samples], sample_rate: int, suffix: str) -> bytes:
    """Mono samples from -1 to 1, whole or in blocks, as a ``.wav`` or ``.mp3`` file."""
    blocks: Iterable[Samples] = sound
    if isinstance(sound, np.ndarray):
        blocks = np.array_split(sound, len(sound) // _BLOCK_SAMPLES + 1)
    mp3 = {"b": str(_MP3_BITS_A_SAMPLE * sample_rate), "compression_level": _QUICK_MP3_SEARCH}
    file = io.BytesIO()
    with av.open(file, "w", format=suffix[1:], options={"fflags": "+bitexact"}) as container:
        codec, options = ("libmp3lame", mp3) if suffix == ".mp3" else ("pcm_s16le", {})
        stream = container.add_stream(codec, sample_rate, options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        for block in blocks:
            if len(block):
                samples = np.clip(block, -1, 1, dtype=np.float32)[None]
                frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
                frame.sample_rate = sample_rate
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
