"""A made-up metal band, since the recordings have little distorted guitar without a voice."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from training.vocals.clips import Clip, cached, instrumental, levelled, to_int16
from training.vocals.effects import Random, reverberate, together
from training.vocals.sampler import CLEAN_GUITARS, DRUMS, SOUNDFONTS, Sampler

_RIFFS_PER_SOUNDFONT = 70
_SIXTEENTHS = 32
_REPEATS = 3
_MUTED_GUITAR, _BASS = 28, 34
_KICK, _SNARE, _CYMBALS = 36, 38, (42, 46, 49, 51, 52)

Notes = list[tuple[list[int], int]]  # The pitches of each chord, and its sixteenths.


def riff_clips() -> Iterator[Clip]:
    """A clip of riffs for each SoundFont."""
    for seed, package in enumerate(SOUNDFONTS):
        samples = cached(f"{package} riffs", partial(_riffs, package, seed))
        yield instrumental("riffs", package, package, samples)


def _riffs(package: str, seed: int) -> np.ndarray:
    sampler, random = Sampler(package), np.random.default_rng(seed)
    riffs = [_band(sampler, random) for _ in range(_RIFFS_PER_SOUNDFONT)]
    sampler.synth.delete()
    return to_int16(np.concatenate([levelled(riff) for riff in riffs]))


def _band(sampler: Sampler, random: Random) -> np.ndarray:
    """Two guitars, in unison or in harmony, with bass and drums."""
    sixteenth_s = 15 / random.uniform(90, 220)

    def play(program: int, notes: Notes, *, guitar: bool = False) -> np.ndarray:
        sampler.start(program)
        for pitches, sixteenths in notes * _REPEATS:
            slide = random.choice([0, 0, 0, -2, -1, 1]) * guitar * (sixteenths > 1)
            bends = slide * np.linspace(1, 0, 6) + random.normal(0, 0.06) * guitar
            with sampler.holding(pitches, int(random.integers(85, 127))):
                for bend in bends:
                    sampler.wait(sixteenth_s / 8, bend=bend)
                sampler.wait(sixteenth_s * (sixteenths - 6 / 8), bend=bends[-1])
        return sampler.recording(amplifier=random if guitar else None)

    riff = _riff(random)
    interval = random.choice([0, 0, 0, 3, 4, 5, 12])
    second = [([pitch + interval for pitch in pitches], length) for pitches, length in riff]
    bass = [([28 + (pitch - 28) % 12 for pitch in pitches[:1]], length) for pitches, length in riff]
    guitars = [*CLEAN_GUITARS, _MUTED_GUITAR, 29, 30]
    parts = [
        play(random.choice(guitars), riff, guitar=True),
        play(random.choice(guitars), second, guitar=True) * random.uniform(0.3, 1),
        play(_BASS, bass) * random.uniform(0, 0.9),
        play(DRUMS, _beat(random)) * random.uniform(0, 1.3),
    ]
    mix = together(parts)
    return reverberate(mix, random) if random.random() < 0.3 else mix


def _riff(random: Random) -> Notes:
    """Power chords or single notes over a low string, some of them picked on every sixteenth."""
    low = int(random.integers(35, 43))
    register, shape = random.choice([0, 0, 0, 12, 12, 24]), random.integers(1, 4)
    lengths = random.choice([1, 1, 2, 2, 2, 3, 4, 6, 8], 3)
    pedal, tremolo = random.uniform(0, 0.6), random.random() < 0.3
    notes: Notes = []
    left = _SIXTEENTHS
    while left:
        length = min(int(random.choice(lengths)), left)
        root = low + register + int(random.choice([0, 1, 2, 3, 5, 6, 7, 8, 10, 12]))
        pitches = [low, low + 7] if random.random() < pedal else [root, root + 7, root + 12][:shape]
        notes += (
            [(pitches, 1)] * length if tremolo else [(pitches * (random.random() > 0.06), length)]
        )
        left -= length
    return notes


def _beat(random: Random) -> Notes:
    kicks, snare, cymbal = (
        random.uniform(0.2, 1.2),
        random.choice([2, 4, 8, 8]),
        random.choice(_CYMBALS),
    )
    return [
        (
            [_KICK] * (random.random() < kicks)
            + [_SNARE] * int(at % snare == snare // 2)
            + [cymbal] * (at % 2 == 0),
            1,
        )
        for at in range(_SIXTEENTHS)
    ]
