"""Playing SoundFonts a moment at a time, and a guitarist's amplifier."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import soxr
from scipy.signal import butter, fftconvolve, firwin2, sosfilt

from musiclib.vocals.features import SAMPLE_RATE
from training.vocals.debian import package_files
from training.vocals.effects import Random, rms

SOUNDFONTS = ("fluid-soundfont-gm", "csound-soundfont", "musescore-general-soundfont-small")
CLEAN_GUITARS = (25, 26, 27, 28)  # General MIDI programs, from 0.
DRUMS = 128

_RATE = 48_000  # High enough that distortion's overtones do not fold back.
_BEND_SEMITONES = 12


class Sampler:
    """One player, and a recording of what they play."""

    def __init__(self, package: str) -> None:
        import fluidsynth

        self.synth = fluidsynth.Synth(gain=0.6, samplerate=_RATE, **{"synth.reverb.active": 0})
        self._font = self.synth.sfload(str(package_files(package, (".sf2", ".sf3"))[0]))
        self._blocks: list[np.ndarray] = []
        for controller, value in ((101, 0), (100, 0), (6, _BEND_SEMITONES)):
            self.synth.cc(0, controller, value)

    def start(self, program: int) -> None:
        """Begin a new recording on this instrument."""
        self.synth.all_sounds_off(0)
        self.synth.program_select(
            0, self._font, *((DRUMS, 0) if program == DRUMS else (0, program))
        )
        self._blocks = []

    @contextmanager
    def holding(self, pitches: list[int], velocity: int) -> Iterator[None]:
        for pitch in pitches:
            self.synth.noteon(0, int(pitch), velocity)
        yield
        self.synth.all_notes_off(0)

    def wait(self, length_s: float, *, bend: float = 0, swell: float = 127) -> None:
        """Let time pass, bent by some semitones, at a MIDI expression level."""
        self.synth.pitch_bend(0, int(bend / _BEND_SEMITONES * 8191))
        self.synth.cc(0, 11, int(swell))
        self._blocks.append(self.synth.get_samples(round(length_s * _RATE))[::2])

    def recording(self, *, amplifier: Random | None = None) -> np.ndarray:
        """What was played, at ``SAMPLE_RATE`` and unit power, through any amplifier."""
        samples = np.concatenate(self._blocks).astype(np.float32)
        if amplifier:
            samples = _amplify(samples, amplifier)
        samples = soxr.resample(samples, _RATE, SAMPLE_RATE)
        return samples / rms(samples)


def _amplify(samples: np.ndarray, random: Random) -> np.ndarray:
    """Two stages of clipping, and a speaker cabinet with its peaks and dips."""
    for gain_db, lowest_hz in ((random.uniform(6, 30), 700), (random.uniform(0, 14), 150)):
        cut = butter(1, random.uniform(50, lowest_hz), "high", fs=_RATE, output="sos")
        samples = sosfilt(cut, samples)
        bias = random.uniform(0, 0.5)
        samples = np.tanh(samples * 10 ** (gain_db / 20) / rms(samples) + bias) - np.tanh(bias)
    knots_hz = np.geomspace(60, _RATE / 2, 60)
    gains_db = random.normal(0, 2.5, 60) + np.repeat(random.normal(0, 3.5, 12), 5)
    gains_db -= 30 * np.maximum(np.log2(knots_hz / random.uniform(2800, 5500)), 0)
    gains = [0, *10 ** (gains_db[:-1] / 20), 0]
    cabinet = firwin2(1025, [0, *knots_hz[:-1], _RATE / 2], gains, fs=_RATE)
    return fftconvolve(samples, cabinet, "same").astype(np.float32)
