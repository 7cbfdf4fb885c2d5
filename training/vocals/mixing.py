"""Training examples: fresh mixes of any voice over any backing, and crops of real songs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from musiclib.vocals import features
from musiclib.vocals.features import BANDS, HOP, SAMPLE_RATE, SPECTRA_PER_STEP, WINDOW
from training.vocals import effects
from training.vocals.clips import FULL_SONG_SETS, LABELS_PER_S, Clip

CROP_STEPS = 64
SHARE_BANDS = 24

_SPECTRA = CROP_STEPS * SPECTRA_PER_STEP
_SAMPLES_PER_LABEL = SAMPLE_RATE // LABELS_PER_S
_GAP_LABELS = LABELS_PER_S // 2 + 1  # Gaps of up to half a second count as vocal.
_POOL_SIZE = 96

# How often each set is drawn on. Sets that are absent are passed over.
_VOICES = {
    "musdb_excerpts": 40,
    "mir1k": 36,
    "speech": 12,
    "cambridge_mt": 6,
    "everythingisfree": 4,
}
_BACKINGS = {
    "games": 45,
    "musdb_excerpts": 20,
    "mir1k": 22,
    "instrumental": 14,
    "cambridge_mt": 4,
    "everythingisfree": 4,
}
_LEADS = {"leads": 70, "instrumental": 30}
_SONGS = {
    "jamendolyrics": 28,
    "ultrastar": 42,
    "corrections": 20,
    "cambridge_mt": 8,
    "everythingisfree": 4,
    "musdb_excerpts": 10,
    "mir1k": 10,
}

Cut = Callable[[int], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Track:
    """Complex spectra at about unit power, and the vocal share of each step."""

    spectra: np.ndarray
    vocal: np.ndarray


class Pool:
    """Recent tracks. Making one costs more than learning from it, so each is used a few times."""

    def __init__(self, make: Callable[[], Track], uses: float, random: effects.Random) -> None:
        self._make, self._uses, self._random = make, uses, random
        self._tracks = [make() for _ in range(_POOL_SIZE)]

    def draw(self) -> Track:
        at = self._random.integers(_POOL_SIZE)
        if self._random.random() < 1 / self._uses:
            self._tracks[at] = self._make()
        return self._tracks[at]


class Mixer:
    """Makes batches from these clips alone."""

    def __init__(self, clips: Sequence[Clip], *, seed: int) -> None:
        self._random = random = np.random.default_rng(seed)
        self._pick_voice = _picker(clips, _VOICES, random)
        self._pick_backing = _picker(clips, _BACKINGS, random)
        self._pick_lead = _picker(clips, _LEADS, random)
        self._pick_song = _picker(clips, _SONGS, random)
        self._song_share = 0.35 if any(clip.set in FULL_SONG_SETS for clip in clips) else 0.08
        self._voices = Pool(self._voice, 4, random)
        self._backings = Pool(self._backing, 3, random)
        self._leads = Pool(self._lead, 6, random)
        self._songs = Pool(self._song, 1.5, random)

    def batch(self, size: int) -> list[np.ndarray]:
        """Network inputs, labels, the voice's share of the power in coarse bands, and whether
        that share is known."""
        return [
            np.stack(part) for part in zip(*(self._example() for _ in range(size)), strict=True)
        ]

    def _example(self) -> tuple[np.ndarray, ...]:
        random = self._random
        share = np.zeros((CROP_STEPS, SHARE_BANDS), np.float32)
        real = random.random() < self._song_share
        base = (self._songs if real else self._backings).draw()
        mix, vocal = self._coloured(base, 0, 0), base.vocal
        if random.random() < 0.2:
            mix += self._coloured(self._backings.draw(), -18, -6 if real else 0)
        if random.random() < (0.1 if real else 0.3):
            mix += self._coloured(
                self._leads.draw(), -10, random.choice([0, 0, 6, 20]) * (not real)
            )
        if not real and random.random() < 0.68:
            singer = self._voices.draw()
            alone = random.random() < 0.06
            voice, vocal = self._coloured(singer, *((8, 35) if alone else (-9, 5))), singer.vocal
            voice_power = _coarse(features.mel_power(voice))
            power = features.mel_power(mix + voice)
            share = np.sqrt(np.minimum(voice_power / (_coarse(power) + 1e-9), 1))
        else:
            power = features.mel_power(mix)
        return features.network_input(power), vocal, share, np.float32([not real])

    def _coloured(self, track: Track, low_db: float, high_db: float) -> np.ndarray:
        gain = 10 ** (self._random.uniform(low_db, high_db) / 20)
        return track.spectra * (effects.equaliser(self._random, spread_db=3.5) * gain)

    def _track(self, cut: Cut, *, semitones: float, tempos: tuple[float, float]) -> Track:
        """Shift pitch by resampling, and set tempo by the hop between spectra."""
        ratio = 2 ** (self._random.triangular(-semitones, 0, semitones) / 12)
        hop = round(HOP * self._random.uniform(*tempos) / ratio)
        samples, vocal = cut(int((_SPECTRA * hop + WINDOW + 100) * ratio))
        samples = soxr.resample(samples, SAMPLE_RATE * ratio, SAMPLE_RATE)
        centres = (np.arange(_SPECTRA) * hop + WINDOW / 2) * ratio / _SAMPLES_PER_LABEL
        vocal = vocal[np.minimum(centres.astype(int), len(vocal) - 1)]
        return Track(
            features.spectra(samples, hop=hop)[:_SPECTRA],
            vocal.reshape(CROP_STEPS, -1).mean(axis=1, dtype=np.float32),
        )

    def _crop(self, clip: Clip, length: int, *, mixed: bool) -> tuple[np.ndarray, np.ndarray]:
        """A random stretch at unit power, looped if the clip is short."""
        first = self._random.integers(max(1, len(clip.backing) - length)) // _SAMPLES_PER_LABEL
        start = first * _SAMPLES_PER_LABEL
        stretch = clip.mix(start, start + length) if mixed else clip.backing[start : start + length]
        labels = clip.vocal[first : first + length // _SAMPLES_PER_LABEL] & mixed
        samples = np.resize(stretch.astype(np.float32), length)
        return samples / effects.rms(samples), np.resize(labels, length // _SAMPLES_PER_LABEL)

    def _song(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            return self._crop(self._pick_song(), length, mixed=True)

        return self._track(cut, semitones=5, tempos=(0.85, 1.2))

    def _backing(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            return self._crop(self._pick_backing(), length, mixed=False)

        return self._track(cut, semitones=6, tempos=(0.8, 1.25))

    def _lead(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            samples, vocal = self._crop(self._pick_lead(), length, mixed=False)
            samples = effects.produce(samples, self._random, distort=0.25)
            return samples / effects.rms(samples), vocal

        return self._track(cut, semitones=5, tempos=(0.8, 1.25))

    def _voice(self) -> Track:
        clip = self._pick_voice()

        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            samples, vocal = _phrases(clip, length, self._random)
            samples = effects.produce(samples, self._random, distort=0.1)
            sung_share = max(vocal.mean(), 0.1)
            return samples * np.float32(np.sqrt(sung_share) / effects.rms(samples)), vocal

        tempos = (0.8, 1.35) if clip.set == "speech" else (0.75, 1.3)
        return self._track(cut, semitones=5, tempos=tempos)


def _phrases(clip: Clip, length: int, random: effects.Random) -> tuple[np.ndarray, np.ndarray]:
    """Stretches of a voice, cut where it is quietest, with pauses of every length between."""
    assert clip.voice is not None
    rows = clip.voice[: len(clip.voice) // _SAMPLES_PER_LABEL * _SAMPLES_PER_LABEL]
    rows = rows.reshape(-1, _SAMPLES_PER_LABEL)
    count = length // _SAMPLES_PER_LABEL + 1
    samples = np.zeros((2 * count, _SAMPLES_PER_LABEL), np.float32)
    vocal = np.zeros(2 * count, bool)
    fade = np.linspace(0, 1, 3 * _SAMPLES_PER_LABEL).reshape(3, -1)
    sung = np.flatnonzero(clip.vocal[: len(rows) - 60])

    def quietest(near: int) -> int:
        first = np.clip(near - 25, 0, len(rows) - 50)
        return int(first + np.abs(rows[first : first + 50]).sum(axis=1).argmin())

    at = int(random.integers(count))
    while at < 2 * count - 10:
        start = quietest(random.choice(sung))
        stop = min(quietest(start + int(random.integers(80, 700))), start + 2 * count - at)
        if stop - start > 6:
            phrase = samples[at : at + stop - start]
            phrase[:] = rows[start:stop] * 10 ** (random.normal(0, 1.5) / 20)
            phrase[:3] *= fade
            phrase[-3:] *= 1 - fade
            vocal[at : at + stop - start] = clip.vocal[start:stop]
        at += max(stop - start, 0) + int(np.exp(random.uniform(np.log(15), np.log(450))))
    if vocal.any():
        # Breath, bleed and reverberation are not words.
        power = np.square(samples).mean(axis=1)
        vocal &= power > power[vocal].mean() / 200
    vocal = minimum_filter1d(maximum_filter1d(vocal, _GAP_LABELS), _GAP_LABELS)
    return samples[count:].ravel()[:length], vocal[count:]


def _coarse(power: np.ndarray) -> np.ndarray:
    steps = power.reshape(CROP_STEPS, SPECTRA_PER_STEP, BANDS).sum(axis=1)
    return steps @ np.repeat(np.eye(SHARE_BANDS, dtype=np.float32), BANDS // SHARE_BANDS, axis=0)


def _picker(
    clips: Sequence[Clip], weights: dict[str, int], random: effects.Random
) -> Callable[[], Clip]:
    """Draw a set by its weight, then an artist by the square root of their time, then a clip."""
    clips = [clip for clip in clips if clip.set in weights]
    by_artist: Counter[tuple[str, str]] = Counter()
    for clip in clips:
        by_artist[clip.set, clip.artist] += len(clip.backing)
    chances = np.array([len(c.backing) / by_artist[c.set, c.artist] ** 0.5 for c in clips])
    for name, weight in weights.items():
        if (members := np.array([clip.set == name for clip in clips])).any():
            chances[members] *= weight / chances[members].sum()
    bounds = chances.cumsum()
    return lambda: clips[bounds.searchsorted(random.uniform(0, bounds[-1]))]
