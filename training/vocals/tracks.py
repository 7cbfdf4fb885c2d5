"""The tracks of a training mix: random crops of voices, backings, solos and songs, each altered."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from musiclib.vocals.features import HOP, SPECTRA_PER_STEP, WINDOW
from training.vocals import effects
from training.vocals.clips import LABELS_PER_S, SAMPLES_PER_LABEL, Clip

CROP_STEPS = 96

_SPECTRA = CROP_STEPS * SPECTRA_PER_STEP
_GAP_LABELS = LABELS_PER_S // 2 + 1  # Gaps of up to half a second count as vocal.
_TUNE_BINS = slice(6, 110)  # 120 to 2,200 Hz.

# How often each set is drawn on. Sets that are absent are passed over.
_VOICES = {
    "musdb_excerpts": 30,
    "mir1k": 30,
    "speech": 10,
    "resung musdb_excerpts": 8,
    "resung mir1k": 5,
    "resung speech": 12,
    "cambridge_mt": 5,
    "everythingisfree": 4,
}
_BACKINGS = {
    "games": 42,
    "hard negatives": 14,
    "musdb_excerpts": 14,
    "mir1k": 18,
    "instrumental": 8,
    "riffs": 6,
    "cambridge_mt": 3,
    "everythingisfree": 3,
}
_LEADS = {"leads": 60, "instrumental": 25, "hard negatives": 15}
_SONGS = {
    "jamendolyrics": 28,
    "ultrastar": 42,
    "corrections": 20,
    "cambridge_mt": 8,
    "everythingisfree": 4,
    "musdb_excerpts": 10,
    "mir1k": 14,
}

Cut = Callable[[int], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Track:
    """Complex spectra at about unit power, and whether each is vocal."""

    spectra: np.ndarray
    vocal: np.ndarray

    @cached_property
    def partials(self) -> np.ndarray:
        """A unit vector of the frequencies that stand out. Tracks in one key have similar ones."""
        sizes = np.log(np.abs(self.spectra[:, _TUNE_BINS]).mean(axis=0) + 1e-6)
        peaks = sizes - uniform_filter1d(sizes, 7)
        return peaks / (np.linalg.norm(peaks) + 1e-6)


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

        return self._embellished(self._track(cut, semitones=6, tempos=(0.8, 1.25)), sweep=0.04)

    def lead(self) -> Track:
        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            samples, vocal = self._crop(self._pick_lead(), length, mixed=False)
            if self._random.random() < 0.55:
                samples = _phrased_like(samples, self._pick_voice(), self._random)
            samples = effects.produce(samples, self._random, distort=0.2)
            return samples / effects.rms(samples), vocal

        track = self._track(cut, semitones=5, tempos=(0.8, 1.25))
        return self._embellished(track, hold=0.15, harmony=0.15, formants=0.3, sweep=0.2)

    def voice(self) -> Track:
        clip = self._pick_voice()

        def cut(length: int) -> tuple[np.ndarray, np.ndarray]:
            samples, vocal = _phrases(clip, length, self._random)
            samples = effects.produce(samples, self._random, distort=0.1)
            sung_share = max(vocal.mean(), 0.1)
            return samples * np.float32(np.sqrt(sung_share) / effects.rms(samples)), vocal

        if "speech" in clip.set or "resung" in clip.set:
            return self._embellished(
                self._track(cut, semitones=4, tempos=(0.8, 1.35)), formants=0.3
            )
        track = self._track(cut, semitones=6, tempos=(0.6, 1.3))
        return self._embellished(track, hold=0.25, harmony=0.15, formants=0.5)

    def _track(self, cut: Cut, *, semitones: float, tempos: tuple[float, float]) -> Track:
        """Set tempo by the hop between spectra, and pitch by their window.

        A longer window's bins are narrower, so reading them as the usual ones raises the pitch.
        """
        ratio = 2 ** (self._random.triangular(-semitones, 0, semitones) / 12)
        window = scipy.fft.next_fast_len(int(WINDOW * ratio * 0.99))
        hop = round(HOP * self._random.uniform(*tempos))
        samples, vocal = cut(_SPECTRA * hop + window)
        taper = (np.hanning(window + 1)[:-1] / window**0.5).astype(np.float32)
        found = scipy.fft.rfft(sliding_window_view(samples, window)[::hop][:_SPECTRA] * taper)
        spectra = np.zeros((_SPECTRA, WINDOW // 2 + 1), np.complex64)
        spectra[:, : found.shape[1]] = found[:, : spectra.shape[1]]
        centres = (np.arange(_SPECTRA) * hop + window // 2) // SAMPLES_PER_LABEL
        return Track(spectra, vocal.take(centres, mode="clip"))

    def _crop(self, clip: Clip, length: int, *, mixed: bool) -> tuple[np.ndarray, np.ndarray]:
        """A random stretch at unit power, looped if the clip is short."""
        first = self._random.integers(max(1, len(clip.backing) - length)) // SAMPLES_PER_LABEL
        start = int(first) * SAMPLES_PER_LABEL
        stretch = clip.mix(start, start + length) if mixed else clip.backing[start : start + length]
        labels = clip.vocal[first : first + length // SAMPLES_PER_LABEL] & mixed
        samples = np.resize(stretch.astype(np.float32), length)
        return samples / effects.rms(samples), np.resize(labels, length // SAMPLES_PER_LABEL)

    def _embellished(
        self,
        track: Track,
        *,
        hold: float = 0,
        harmony: float = 0,
        formants: float = 0,
        sweep: float = 0,
    ) -> Track:
        """The track with each of these effects, applied with the given probability."""
        spectra, vocal, random = track.spectra, track.vocal, self._random
        if random.random() < hold:
            order = effects.held_note(spectra, random)
            spectra, vocal = spectra[order], vocal[order]
        if random.random() < harmony:
            spectra = effects.harmonise(spectra, random)
        if random.random() < formants:
            spectra = effects.move_formants(spectra, random.uniform(-3, 3))
        if random.random() < sweep:
            spectra = effects.sweep(spectra, random)
        return Track(spectra, vocal)


def _phrases(clip: Clip, length: int, random: effects.Random) -> tuple[np.ndarray, np.ndarray]:
    """Stretches of a voice, cut where it is quietest, with pauses of every length between."""
    assert clip.voice is not None
    rows = clip.voice[: len(clip.voice) // SAMPLES_PER_LABEL * SAMPLES_PER_LABEL]
    rows = rows.reshape(-1, SAMPLES_PER_LABEL)
    count = length // SAMPLES_PER_LABEL + 1
    samples = np.zeros((2 * count, SAMPLES_PER_LABEL), np.float32)
    vocal = np.zeros(2 * count, bool)
    fade = np.linspace(0, 1, 3 * SAMPLES_PER_LABEL).reshape(3, -1)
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
        at += max(stop - start, 0) + int(np.exp(random.uniform(np.log(15), np.log(700))))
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
    sung = np.repeat(vocal, SAMPLES_PER_LABEL)[: len(lead)]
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
    probabilities = np.array([len(c.backing) / by_artist[c.set, c.artist] ** 0.5 for c in clips])
    for name, weight in weights.items():
        if (members := np.array([clip.set == name for clip in clips])).any():
            probabilities[members] *= weight / probabilities[members].sum()
    bounds = probabilities.cumsum()
    return lambda: clips[bounds.searchsorted(random.uniform(0, bounds[-1]))]
