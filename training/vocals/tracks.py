"""The tracks of a training mix: random crops of voices, backings, solos and songs, each altered."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from musiclib.vocals import features
from musiclib.vocals.features import HOP, SAMPLE_RATE, SPECTRA_PER_STEP, WINDOW
from training.vocals import effects
from training.vocals.clips import LABELS_PER_S, Clip

CROP_STEPS = 64

_SPECTRA = CROP_STEPS * SPECTRA_PER_STEP
_SAMPLES_PER_LABEL = SAMPLE_RATE // LABELS_PER_S
_GAP_LABELS = LABELS_PER_S // 2 + 1  # Gaps of up to half a second count as vocal.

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
_LEADS = {"leads": 55, "instrumental": 45}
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
    """Complex spectra at about unit power, and whether each is vocal."""

    spectra: np.ndarray
    vocal: np.ndarray


class Studio:
    """Makes tracks from these clips alone."""

    def __init__(self, clips: Sequence[Clip], random: effects.Random) -> None:
        self._random = random
        self._pick_voice = _picker(clips, _VOICES, random)
        self._pick_backing = _picker(clips, _BACKINGS, random)
        self._pick_lead = _picker(clips, _LEADS, random)
        self._pick_song = _picker(clips, _SONGS, random)

    def song(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            return self._crop(self._pick_song(), length, mixed=True)

        return self._track(cut, semitones=5, tempos=(0.85, 1.2))

    def backing(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            return self._crop(self._pick_backing(), length, mixed=False)

        return self._track(cut, semitones=6, tempos=(0.8, 1.25))

    def lead(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            samples, vocal = self._crop(self._pick_lead(), length, mixed=False)
            if self._random.random() < 0.55:
                samples = _phrased_like(samples, self._pick_voice(), self._random)
            samples = effects.produce(samples, self._random, distort=0.2)
            return samples / effects.rms(samples), vocal

        return self._embellished(self._track(cut, semitones=5, tempos=(0.8, 1.25)), hold=0.2)

    def voice(self) -> Track:
        clip = self._pick_voice()

        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            samples, vocal = _phrases(clip, length, self._random)
            samples = effects.produce(samples, self._random, distort=0.1)
            sung_share = max(vocal.mean(), 0.1)
            return samples * np.float32(np.sqrt(sung_share) / effects.rms(samples)), vocal

        if clip.set == "speech":
            return self._track(cut, semitones=5, tempos=(0.8, 1.35))
        return self._embellished(self._track(cut, semitones=5, tempos=(0.6, 1.3)), hold=0.35)

    def _track(self, cut: Cut, *, semitones: float, tempos: tuple[float, float]) -> Track:
        """Shift pitch by resampling, and set tempo by the hop between spectra."""
        ratio = 2 ** (self._random.triangular(-semitones, 0, semitones) / 12)
        hop = round(HOP * self._random.uniform(*tempos) / ratio)
        samples, vocal = cut(int((_SPECTRA * hop + WINDOW + 100) * ratio))
        samples = soxr.resample(samples, SAMPLE_RATE * ratio, SAMPLE_RATE)
        centres = (np.arange(_SPECTRA) * hop + WINDOW / 2) * ratio / _SAMPLES_PER_LABEL
        vocal = vocal.take(centres.astype(int), mode="clip")
        return Track(features.spectra(samples, hop=hop)[:_SPECTRA], vocal)

    def _crop(self, clip: Clip, length: int, *, mixed: bool) -> tuple[np.ndarray, np.ndarray]:
        """A random stretch at unit power, looped if the clip is short."""
        first = self._random.integers(max(1, len(clip.backing) - length)) // _SAMPLES_PER_LABEL
        start = int(first) * _SAMPLES_PER_LABEL
        stretch = clip.mix(start, start + length) if mixed else clip.backing[start : start + length]
        labels = clip.vocal[first : first + length // _SAMPLES_PER_LABEL] & mixed
        samples = np.resize(stretch.astype(np.float32), length)
        return samples / effects.rms(samples), np.resize(labels, length // _SAMPLES_PER_LABEL)

    def _embellished(self, track: Track, *, hold: float) -> Track:
        """The stems have few long notes or harmonies, and songs have many."""
        spectra, vocal = track.spectra, track.vocal
        if self._random.random() < hold:
            order = effects.held_note(spectra, self._random)
            spectra, vocal = spectra[order], vocal[order]
        if self._random.random() < 0.15:
            spectra = effects.harmonise(spectra, self._random)
        return Track(spectra, vocal)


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


def _phrased_like(lead: np.ndarray, singer: Clip, random: effects.Random) -> np.ndarray:
    """A solo with a singer's rests, breaths and swells, so that only its timbre gives it away."""
    voice, vocal = _phrases(singer, len(lead), random)
    if not vocal.any():
        return lead
    sung = np.repeat(vocal, _SAMPLES_PER_LABEL)[: len(lead)]
    voice /= effects.rms(voice[sung]) if sung.any() else 1
    swell = np.abs(uniform_filter1d(np.square(voice), 640)) ** random.choice([0, 0.25, 0.5])
    rests = ~maximum_filter1d(sung, 800)
    gate = uniform_filter1d(sung.astype(np.float32), 480)
    return lead * swell.astype(np.float32) * gate + voice * rests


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
