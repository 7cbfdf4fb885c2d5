"""Training examples: fresh mixes of any voice over any backing, and crops of real songs."""

from collections.abc import Callable, Sequence

import numpy as np

from musiclib.vocals import features
from musiclib.vocals.features import BANDS, SPECTRA_PER_STEP
from training.vocals import effects
from training.vocals.clips import FULL_SONG_SETS, Clip
from training.vocals.tracks import CROP_STEPS, Studio, Track

SHARE_BANDS = 24

_POOL_SIZE = 96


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
        studio = Studio(clips, random)
        self._voices = Pool(studio.voice, 4, random)
        self._backings = Pool(studio.backing, 3, random)
        self._leads = Pool(studio.lead, 7, random)
        self._songs = Pool(studio.song, 1.5, random)
        self._song_share = 0.35 if any(clip.set in FULL_SONG_SETS for clip in clips) else 0.08

    def batch(self, size: int) -> list[np.ndarray]:
        """Network inputs, labels, the voice's share of each band, and whether that is known."""
        examples = [self._example() for _ in range(size)]
        return list(map(np.stack, zip(*examples, strict=True)))

    def _example(self) -> tuple[np.ndarray, ...]:
        real = self._chance(self._song_share)
        solo = not real and self._chance(0.09)
        mix, vocal = self._song() if real else self._instruments(solo=solo)
        voice_power = np.zeros((CROP_STEPS, SHARE_BANDS), np.float32)
        if not real and not solo and self._chance(0.72):
            singer = self._voices.draw()
            voice = self._coloured(singer, *((8, 35) if self._chance(0.06) else (-9, 5)))
            mix, vocal = mix + voice, singer.vocal
            voice_power = _coarse(features.mel_power(voice))
        power = features.mel_power(mix)
        return (
            features.network_input(power),
            vocal.reshape(CROP_STEPS, -1).mean(axis=1, dtype=np.float32),
            np.sqrt(np.minimum(voice_power / (_coarse(power) + 1e-9), 1)),
            np.array([not real], np.float32),
        )

    def _song(self) -> tuple[np.ndarray, np.ndarray]:
        song = self._songs.draw()
        mix = self._coloured(song, 0, 0)
        if self._chance(0.2):
            mix += self._coloured(self._backings.draw(), -18, -6)
        if self._chance(0.1):
            mix += self._coloured(self._leads.draw(), -10, 0)
        return mix, song.vocal

    def _instruments(self, *, solo: bool) -> tuple[np.ndarray, np.ndarray]:
        random, backing = self._random, self._backings.draw()
        mix = self._coloured(backing, 0, 0)
        if self._chance(0.2):
            mix += self._coloured(self._backings.draw(), -18, 0)
        if self._chance(0.3):
            mix += self._coloured(self._leads.draw(), -10, random.choice([0, 0, 6, 20]))
        if solo:
            mix *= 10 ** random.uniform(-2.5, -0.5)
            for _ in range(random.choice([1, 1, 2, 3])):
                mix += self._coloured(self._leads.draw(), -6, 0)
        if self._chance(0.06):  # Music starts and stops.
            hushed = np.split(mix, [random.integers(len(mix))])[random.integers(2)]
            hushed *= random.choice([0, 0.003, 0.03])
        return mix, backing.vocal

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _coloured(self, track: Track, low_db: float, high_db: float) -> np.ndarray:
        gain = 10 ** (self._random.uniform(low_db, high_db) / 20)
        return track.spectra * (effects.equaliser(self._random, spread_db=3.5) * gain)


def _coarse(power: np.ndarray) -> np.ndarray:
    steps = power.reshape(CROP_STEPS, SPECTRA_PER_STEP, BANDS).sum(axis=1)
    return steps @ np.repeat(np.eye(SHARE_BANDS, dtype=np.float32), BANDS // SHARE_BANDS, axis=0)
