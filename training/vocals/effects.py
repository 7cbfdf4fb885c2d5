"""What a studio does to a track, at random."""

import numpy as np
from scipy.signal import fftconvolve, lfilter

from musiclib.vocals.features import SAMPLE_RATE, WINDOW

Random = np.random.Generator

_BINS_HZ = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
_OCTAVES = np.log2(np.maximum(_BINS_HZ, 40) / 40, dtype=np.float32)
_RIPPLES = np.arange(1, 25)[:, None]  # Few enough to follow formants, and not harmonics.


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) + 1e-7


def together(parts: list[np.ndarray]) -> np.ndarray:
    """The sum of these parts, for as long as the shortest lasts."""
    length = min(map(len, parts))
    return np.sum([part[:length] for part in parts], axis=0)


def produce(samples: np.ndarray, random: Random, *, distort: float) -> np.ndarray:
    """Compress, distort (with this probability), double, echo and reverberate a solo track."""
    for effect, probability in (
        (_compress, 0.5),
        (_roughen, 0.05),
        (_distort, distort),
        (_double, 0.25),
        (_echo, 0.2),
        (reverberate, 0.7),
    ):
        if random.random() < probability:
            samples = effect(samples / np.float32(rms(samples)), random)
    return samples


def _compress(samples: np.ndarray, random: Random) -> np.ndarray:
    decay = np.exp(-1 / (SAMPLE_RATE * random.uniform(0.01, 0.08)))
    power = lfilter([1 - decay], [1, -decay], np.square(samples)).astype(np.float32)
    return samples * (power + random.uniform(0.02, 0.3)) ** -random.uniform(0.15, 0.4)


def _roughen(samples: np.ndarray, random: Random) -> np.ndarray:
    """Flutter as a rasp or a scream does."""
    knots = random.normal(0, random.uniform(0.3, 1), len(samples) // random.integers(40, 160))
    at = np.linspace(0, len(knots) - 1, len(samples))
    return samples * (1 + np.interp(at, np.arange(len(knots)), knots)).astype(np.float32)


def _distort(samples: np.ndarray, random: Random) -> np.ndarray:
    return np.tanh(samples * random.uniform(0.3, 2.5))


def _double(samples: np.ndarray, random: Random) -> np.ndarray:
    """Add a take that wanders in time, and so in pitch."""
    at = np.arange(len(samples))
    knots = np.linspace(0, len(samples), random.integers(12, 50))
    delay = np.interp(at, knots, random.uniform(200, 400, len(knots))).astype(int)
    return samples + random.uniform(0.4, 1) * samples[np.maximum(at - delay, 0)]


def _echo(samples: np.ndarray, random: Random) -> np.ndarray:
    delay, gain = int(random.uniform(0.08, 0.45) * SAMPLE_RATE), random.uniform(0.08, 0.3)
    echoed = samples.copy()
    for repeat in (1, 2, 3):
        echoed[repeat * delay :] += gain**repeat * samples[: -repeat * delay]
    return echoed


def reverberate(samples: np.ndarray, random: Random) -> np.ndarray:
    length = int(random.uniform(0.3, 2.2) * SAMPLE_RATE)  # The time to fall by 60 dB.
    tail = random.standard_normal(length) * np.exp(-6.9 * np.arange(length) / length)
    tail = lfilter([1], [1, -random.uniform(0, 0.8)], tail[: length * 2 // 3])
    tail[: random.integers(1, 800)] = 0
    response = tail / np.linalg.norm(tail) * 10 ** (random.uniform(-20, 0) / 20)
    response[0] = 1
    return fftconvolve(samples, response.astype(np.float32))[: len(samples)]


def equaliser(random: Random, *, spread_db: float) -> np.ndarray:
    """A smooth gain for each frequency bin, sometimes with an end cut off."""
    knots = np.linspace(0, _OCTAVES[-1], 8)
    gain_db = np.interp(_OCTAVES, knots, random.normal(0, spread_db, len(knots)))
    if random.random() < 0.15:
        gain_db -= 18 * np.maximum(np.log2(random.uniform(100, 500) / 40) - _OCTAVES, 0)
    if random.random() < 0.12:
        gain_db -= np.clip(
            (_BINS_HZ - random.uniform(3400, 7000)) * random.uniform(0.01, 0.2), 0, 60
        )
    return (10 ** (gain_db / 20)).astype(np.float32)


def held_note(spectra: np.ndarray, random: Random) -> np.ndarray:
    """An order for these spectra that lingers on a loud, steady stretch for a few seconds."""
    span = int(random.integers(8, 16))
    sizes = np.abs(spectra[: len(spectra) * 3 // 4, :200])
    norms = np.linalg.norm(sizes, axis=1) + 1e-9
    likeness = np.vecdot(sizes[2:], sizes[:-2]) / (norms[2:] * norms[:-2])
    steady = np.convolve(likeness * (norms[2:] > 0.4 * norms.max()), np.ones(span), "valid")
    first = int(steady.argmax()) + 1
    if steady.max() < 0.75 * span:
        return np.arange(len(spectra))
    # To and fro at changing speeds, so that nothing repeats exactly.
    travel = np.repeat(random.uniform(0.4, 1.2, 20), 10)[: random.integers(30, 180)].cumsum()
    lingering = first + np.abs((travel + span - 1) % (2 * span - 2) - span + 1).round().astype(int)
    order = np.concatenate([np.arange(first), lingering, np.arange(lingering[-1], len(spectra))])
    return order[: len(spectra)]


def harmonise(spectra: np.ndarray, random: Random) -> np.ndarray:
    """Add one or two parts in parallel with this one."""
    parts = spectra
    for semitones in random.choice([-7, -5, -4, -3, 3, 4, 5, 7], random.integers(1, 3), False):
        bins = (np.arange(spectra.shape[1]) / 2 ** (semitones / 12)).round().astype(int)
        parts = parts + random.uniform(0.4, 0.9) * spectra.take(bins, axis=1, mode="clip")
    return 0.8 * parts


def move_formants(spectra: np.ndarray, semitones: float) -> np.ndarray:
    """Shift the formants, and leave the pitch."""
    was, now = (
        np.cos(np.pi * _RIPPLES * np.minimum(_BINS_HZ / _BINS_HZ[-1] / ratio, 1), dtype=np.float32)
        for ratio in (1, 2 ** (semitones / 12))
    )
    sizes = np.abs(spectra)
    envelopes = np.log(sizes + sizes.mean() / 30 + 1e-9) @ was.T * (2 / len(_BINS_HZ))
    return spectra * np.exp(envelopes @ (now - was))


def sweep(spectra: np.ndarray, random: Random) -> np.ndarray:
    """Moving resonances, as of a wah pedal, a phaser or a synthesizer's filter."""
    knots = random.uniform(3, 6.3, random.choice([3, 6, 12, 30, 60]))
    centres = np.interp(np.linspace(0, len(knots) - 1, len(spectra)), range(len(knots)), knots)
    offsets = _OCTAVES - centres.astype(np.float32)[:, None]
    if random.random() < 0.3:
        return spectra * (1 + 0.7 * np.cos(offsets * random.uniform(3, 9)))
    return spectra * (0.4 + 2.5 / (1 + np.square(offsets / random.uniform(0.1, 0.4))))


def limit(power: np.ndarray, random: Random) -> np.ndarray:
    """A mix's mel power, evened out as mastering does."""
    decay = random.uniform(0.5, 0.95)
    level = power.mean(axis=1) / (power.mean() + 1e-20)
    level = lfilter([1 - decay], [1, -decay], level - 1) + 1.1
    return power * (level[:, None] ** -random.uniform(0.3, 0.9)).astype(np.float32)
