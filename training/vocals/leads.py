"""Solos that are easy to take for singing: sampled instruments with slides and vibrato."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from training.vocals.clips import Clip, cached, instrumental, to_int16
from training.vocals.effects import Random
from training.vocals.sampler import CLEAN_GUITARS, SOUNDFONTS, Sampler

# General MIDI programs, from 0, with the middle of each one's range.
PROGRAMS = {
    "guitar": dict.fromkeys((25, 26, 27, 29, 30), 65),
    "amplified guitar": dict.fromkeys(CLEAN_GUITARS, 69),
    "low amplified guitar": dict.fromkeys(CLEAN_GUITARS, 56),
    "strings": {40: 72, 41: 64, 42: 54, 48: 66, 110: 70},
    "saxophone": {64: 70, 65: 64, 66: 58, 67: 50},
    "brass": {56: 68, 57: 54, 59: 68, 60: 60},
    "reeds": {21: 66, 22: 70, 68: 72, 69: 64, 70: 52, 71: 66, 111: 68},
    "flutes": {73: 76, 75: 72, 77: 70, 79: 74},
    "synthesizer": dict.fromkeys((16, 18, 62, 80, 81, 84, 86, 87, 90, 95), 64),
}
_TICKS_PER_S = 100
_SOLO_S = 10
_SOLOS_PER_PROGRAM = 5


def lead_clips() -> Iterator[Clip]:
    """A clip for each family of instruments in each SoundFont."""
    for seed, package in enumerate(SOUNDFONTS):
        for family in PROGRAMS:
            samples = cached(f"{package} {family} leads", partial(_solos, package, family, seed))
            yield instrumental("leads", package, family, samples)


def _solos(package: str, family: str, seed: int) -> np.ndarray:
    sampler, solos = Sampler(package), []
    for program, middle in PROGRAMS[family].items():
        random = np.random.default_rng([seed, program, middle])
        for number in range(_SOLOS_PER_PROGRAM):
            sampler.start(program)
            _play(sampler, middle, random, expression=1 if number < 3 else 0.03)
            solos.append(sampler.recording(amplifier=random if "amplified" in family else None))
    sampler.synth.delete()
    return to_int16(np.concatenate(solos) / 15)


def _play(sampler: Sampler, middle: int, random: Random, *, expression: float) -> None:
    played_s = 0.0
    while played_s < _SOLO_S:
        bends, swells = _gesture(random)
        with sampler.holding(
            [middle + int(random.integers(-10, 9))], int(random.integers(70, 127))
        ):
            for bend, swell in zip(bends, swells, strict=True):
                sampler.wait(1 / _TICKS_PER_S, bend=bend * expression, swell=swell)
        played_s += len(bends) / _TICKS_PER_S
        if random.random() < 0.2:
            sampler.wait(random.uniform(0.05, 0.6))


def _gesture(random: Random) -> tuple[np.ndarray, np.ndarray]:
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
