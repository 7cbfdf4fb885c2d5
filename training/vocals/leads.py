"""Solos that are easy to take for singing: sampled instruments with slides and vibrato."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from musiclib.vocals.features import SAMPLE_RATE
from training.vocals.clips import Clip, cached, flags, to_int16
from training.vocals.debian import package_files

SOUNDFONTS = ("fluid-soundfont-gm", "csound-soundfont")
# General MIDI programs, from 0, with the middle of each one's range.
PROGRAMS = {
    "guitar": dict.fromkeys((25, 26, 27, 29, 30), 65),
    "strings": {40: 72, 41: 64, 42: 54, 48: 66, 110: 70},
    "saxophone": {64: 70, 65: 64, 66: 58, 67: 50},
    "brass": {56: 68, 57: 54, 59: 68, 60: 60},
    "reeds": {21: 66, 22: 70, 68: 72, 69: 64, 70: 52, 71: 66, 111: 68},
    "flutes": {73: 76, 75: 72, 77: 70, 79: 74},
    "synthesizer": dict.fromkeys((16, 18, 80, 81, 84, 86, 87), 64),
}
_RATE = 32_000
_TICKS_PER_S = 100
_SOLO_S = 50
_BEND_SEMITONES = 12


def lead_clips() -> Iterator[Clip]:
    """A clip for each family of instruments in each SoundFont."""
    for seed, package in enumerate(SOUNDFONTS):
        for family, programs in PROGRAMS.items():
            font = package_files(package, (".sf2",))[0]
            samples = cached(f"{package} {family} solos", partial(_solos, font, programs, seed))
            yield Clip("leads", package, family, None, samples, None, flags([], len(samples)))


def _solos(font: Path, programs: dict[int, int], seed: int) -> np.ndarray:
    import fluidsynth

    synth = fluidsynth.Synth(gain=0.6, samplerate=_RATE, **{"synth.reverb.active": 0})
    font_id = synth.sfload(str(font))
    for controller, value in ((101, 0), (100, 0), (6, _BEND_SEMITONES)):
        synth.cc(0, controller, value)
    solos = []
    for program, middle in programs.items():
        synth.program_select(0, font_id, 0, program)
        random = np.random.default_rng([seed, program])
        ticks: list[np.ndarray] = []
        while len(ticks) < _SOLO_S * _TICKS_PER_S:
            pitch = middle + int(random.integers(-10, 9))
            synth.noteon(0, pitch, int(random.integers(70, 127)))
            bends, swells = _gesture(random)
            if len(ticks) > 0.6 * _SOLO_S * _TICKS_PER_S:  # The end is played plainly.
                bends = bends * 0.03
            for bend, swell in zip(bends, swells, strict=True):
                synth.pitch_bend(0, int(bend / _BEND_SEMITONES * 8191))
                synth.cc(0, 11, int(swell))
                ticks.append(synth.get_samples(_RATE // _TICKS_PER_S)[::2])
            synth.noteoff(0, pitch)
            if random.random() < 0.2:
                rest_s = random.uniform(0.05, 0.6)
                ticks += np.array_split(
                    synth.get_samples(int(rest_s * _RATE))[::2], int(rest_s * _TICKS_PER_S)
                )
        solo = soxr.resample(np.concatenate(ticks).astype(np.float32), _RATE, SAMPLE_RATE)
        solos.append(solo / (solo.std() * 15))
    synth.delete()
    return to_int16(np.concatenate(solos))


def _gesture(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The bend in semitones and the swell, each tick, of one to four slurred notes."""
    count = random.choice([1, 1, 1, 2, 3, 4])
    lengths = np.exp(random.uniform(np.log(10), np.log(110), count)).astype(int)
    pitches = random.integers(-3, 4, count).cumsum().clip(-8, 8)
    glide = np.hanning(random.integers(4, 18))
    steps = np.pad(np.repeat(pitches, lengths), (0, len(glide) - 1), "edge")
    bend = np.convolve(steps, glide / glide.sum(), "valid")
    time_s = np.arange(len(bend)) / _TICKS_PER_S
    scoop = -random.choice([0, 0.5, 1, 2]) * np.exp(-time_s / random.uniform(0.03, 0.15))
    depth = random.choice([0, 0.15, 0.3, 0.5, 0.8]) * np.minimum(time_s / 0.3, 1)
    vibrato = depth * np.sin(2 * np.pi * random.uniform(4.5, 7) * time_s)
    drift = random.normal(0, 0.015, len(bend)).cumsum()
    swell = np.interp(time_s, np.linspace(0, time_s[-1], 4), random.uniform(80, 127, 4))
    return (bend + scoop + vibrato + drift).clip(-11, 11), swell
