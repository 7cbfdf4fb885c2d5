"""A little reverberation, so that notes sound in a room and not in the ear."""

from functools import cache

import numpy as np

from musiclib.audio.encode import Samples
from musiclib.audio.soundfont import SAMPLE_RATE

TAIL_SAMPLES = SAMPLE_RATE * 3 // 4

_DECAY_S = 0.9  # to fall by 60 dB
_FIRST_ECHO_S = 0.02
_LEVEL = 0.2  # of the reverberation, beside the direct sound's 1
_TRANSFORM_SAMPLES = 2**16


def in_a_room(dry: Samples) -> Samples:
    """The samples with their reverberation, which rings for ``TAIL_SAMPLES`` more."""
    wet = np.zeros(len(dry) + TAIL_SAMPLES, np.float32)
    step = _TRANSFORM_SAMPLES - TAIL_SAMPLES
    for start in range(0, len(dry), step):  # overlap and add
        spectrum = np.fft.rfft(dry[start : start + step], _TRANSFORM_SAMPLES) * _response()
        stretch = wet[start : start + _TRANSFORM_SAMPLES]
        stretch += np.fft.irfft(spectrum)[: len(stretch)]
    return wet


@cache
def _response() -> np.ndarray:
    """The spectrum of the direct sound, followed by decaying noise without its highest tones."""
    time_s = np.arange(TAIL_SAMPLES) / SAMPLE_RATE
    noise = np.convolve(np.random.default_rng(0).normal(size=TAIL_SAMPLES), np.hanning(7), "same")
    impulse = noise * 1000 ** (-time_s / _DECAY_S) * (time_s > _FIRST_ECHO_S)
    impulse *= _LEVEL / np.sqrt(np.mean(np.abs(np.fft.rfft(impulse)[: TAIL_SAMPLES // 12]) ** 2))
    impulse[0] = 1
    return np.fft.rfft(impulse, _TRANSFORM_SAMPLES).astype(np.complex64)
