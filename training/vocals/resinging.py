"""Voices sung anew by Praat's overlap-add: new tunes, long notes, hard tuning and choirs.

The stems have few of these, and songs have many.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import parselmouth
from parselmouth.praat import call, run
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.signal import find_peaks

from musiclib.vocals.features import SAMPLE_RATE
from training.vocals.clips import Clip, cached, levelled, to_int16
from training.vocals.effects import Random, together
from training.vocals.speech import voice_clip

# The length of what is made from each set's clips, as a multiple of theirs.
_AMOUNTS = {"speech": 0.6, "musdb_excerpts": 3, "mir1k": 0.25}
_PHRASE_S = 4
_FRAME_S = 0.01
_PITCH_RANGE_HZ = (70, 900)
_SCALE = np.add.outer(12 * np.arange(12), [0, 2, 4, 5, 7, 9, 11]).ravel()
_MOST_STRETCH = 2.8  # Praat cuts off what is over three times as long as the original.


def resung_clips(clips: Iterable[Clip]) -> Iterator[Clip]:
    """A clip made from each clip of speech or singing whose artist is never tested on."""
    for seed, clip in enumerate(clips):
        if clip.set in _AMOUNTS and clip.fold is None:
            voice = cached(f"{clip.set} {clip.name} resung", partial(_resung, clip, seed))
            yield voice_clip(f"resung {clip.set}", clip.artist, voice)


def _resung(clip: Clip, seed: int) -> np.ndarray:
    assert clip.voice is not None
    run(f"random_initializeWithSeedUnsafelyButPredictably ({seed})")  # For unvoiced sounds.
    random, size = np.random.default_rng(seed), _PHRASE_S * SAMPLE_RATE
    phrases: list[np.ndarray] = []
    while sum(map(len, phrases)) < _AMOUNTS[clip.set] * len(clip.voice):
        start = random.integers(len(clip.voice) - size)
        sound = parselmouth.Sound(clip.voice[start : start + size] / 2**15, SAMPLE_RATE)
        if len(phrase := _sing(sound, random, spoken=clip.set == "speech")):
            phrases += [levelled(phrase), np.zeros(SAMPLE_RATE // 10)]
    return to_int16(np.concatenate(phrases))


def _sing(sound: parselmouth.Sound, random: Random, *, spoken: bool) -> np.ndarray:
    """One to four parts on the same words, or nothing if there is little pitch to work on."""
    pitch = sound.to_pitch(_FRAME_S, *_PITCH_RANGE_HZ)
    times_s, pitches_hz = pitch.xs(), pitch.selected_array["frequency"]
    if (voiced := pitches_hz > 0).mean() < 0.25:
        return np.zeros(0)
    semitones = np.interp(times_s, times_s[voiced], 69 + 12 * np.log2(pitches_hz[voiced] / 440))
    power = uniform_filter1d(np.square(sound.values[0]), SAMPLE_RATE // 25)
    loudness = power[(times_s * SAMPLE_RATE).astype(int)] * (
        uniform_filter1d(voiced * 1.0, 7) > 0.99
    )
    vowels = find_peaks(loudness, height=loudness.max() / 12, distance=14)[0]
    if len(vowels) < 2:
        return np.zeros(0)

    stretch = _stretch(vowels, len(times_s), random, spoken=spoken)
    if spoken:
        first = _SCALE.searchsorted(np.median(semitones) + random.uniform(0, 12))
        tune = first + random.choice([-2, -1, -1, 0, 0, 1, 1, 2], len(vowels)).cumsum().clip(-4, 5)
        degrees = tune[np.abs(np.arange(len(times_s))[:, None] - vowels).argmin(axis=1)]
    else:
        degrees = np.abs(median_filter(semitones, 9)[:, None] - _SCALE).argmin(axis=1)

    manipulation = call(sound, "To Manipulation", _FRAME_S, *_PITCH_RANGE_HZ)
    call([manipulation, _tier("Duration", times_s, stretch)], "Replace duration tier")
    sung_s = stretch.cumsum() * _FRAME_S
    ticks_s = np.arange(0, sung_s[-1], 2 * _FRAME_S)
    source_s = np.interp(ticks_s, sung_s, times_s)
    hard_tuned = random.random() < 0.3
    others = random.choice([-7, -5, -3, -2, 0, 2, 2, 4, 7], random.choice([0, 0, 0, 1, 2, 3]))
    parts = []
    for interval in (0, *others):
        notes = _SCALE[degrees + interval][sung_s.searchsorted(ticks_s)].astype(float)
        line = notes if hard_tuned else _humanised(notes, ticks_s, random)
        line_hz = (440 * 2 ** ((line - 69) / 12)).clip(60, 1100)
        call([manipulation, _tier("Pitch", source_s, line_hz)], "Replace pitch tier")
        part = call(manipulation, "Get resynthesis (overlap-add)").values[0]
        parts.append(np.roll(part, random.integers(600)) * random.uniform(0.5, 1))
    return together(parts)


def _stretch(vowels: np.ndarray, frames: int, random: Random, *, spoken: bool) -> np.ndarray:
    """How many times longer each frame lasts. Only vowels are drawn out."""
    added = random.exponential(random.uniform(3, 25) * spoken, len(vowels))
    added += (random.random(len(vowels)) < 0.15) * random.uniform(40, 300, len(vowels))
    extra = np.zeros(frames)
    extra[vowels] = added * min(1, (_MOST_STRETCH - 1) * frames / (added.sum() + 1))
    return 1 + uniform_filter1d(extra, 7)


def _humanised(notes: np.ndarray, ticks_s: np.ndarray, random: Random) -> np.ndarray:
    glides = uniform_filter1d(notes, random.integers(2, 8))
    steady = uniform_filter1d((np.abs(np.gradient(glides)) < 0.01) * 1.0, 15) ** 2
    rate_hz = random.uniform(4.5, 6.5) + random.normal(0, 0.5, len(notes))
    phase = 2 * np.pi * (rate_hz * np.gradient(ticks_s)).cumsum()
    vibrato = random.choice([0, 0.1, 0.3, 0.6]) * steady * np.sin(phase)
    wander = uniform_filter1d(random.normal(0, random.uniform(0.2, 0.8), len(notes)), 12)
    return glides + vibrato + wander + random.normal(0, 0.04, len(notes))


def _tier(kind: str, times_s: np.ndarray, values: np.ndarray) -> parselmouth.Data:
    tier = call(f"Create {kind}Tier", "tier", 0, _PHRASE_S)
    for time_s, value in zip(times_s, values, strict=True):
        call(tier, "Add point", time_s, value)
    return tier
