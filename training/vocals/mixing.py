"""Training examples: fresh mixes of any voice over any backing, and crops of real songs."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from musiclib.vocals import features
from musiclib.vocals.features import BANDS, SPECTRA_PER_STEP
from training.vocals import effects
from training.vocals.clips import FULL_SONG_SETS, Clip
from training.vocals.tracks import CROP_STEPS, Studio, Track

SHARE_BANDS = 24

_POOL_SIZE = 250
_CANDIDATES = 12
_BALANCE_DB = (-8, 1, 9)  # The least, the commonest and the most: a little under MUSDB18's.


class Pool:
    """Recent tracks. Making one costs more than learning from it, so each is used a few times."""

    def __init__(self, make: Callable[[], Track], uses: float, random: effects.Random) -> None:
        self._make, self._uses, self._random = make, uses, random
        self._tracks = deque([make()], _POOL_SIZE)

    def draw(self, *, in_tune_with: Track | None = None) -> Track:
        """Any track, or the one of a few whose notes best fit another's.

        Without that, a voice is always out of key, and stands out as no real one does.
        """
        if len(self._tracks) < _POOL_SIZE or self._random.random() < 1 / self._uses:
            self._tracks.append(self._make())
        tracks = [
            self._tracks[at] for at in self._random.integers(len(self._tracks), size=_CANDIDATES)
        ]
        if in_tune_with and self._random.random() < 0.7:
            return max(tracks, key=lambda track: track.partials @ in_tune_with.partials)
        return tracks[0]


class Mixer:
    """Makes batches from these clips alone."""

    def __init__(self, clips: Sequence[Clip], *, seed: int) -> None:
        self._random = random = np.random.default_rng(seed)
        studio = Studio(clips, random)
        self._voices = Pool(studio.voice, 2.5, random)
        self._backings = Pool(studio.backing, 2, random)
        self._leads = Pool(studio.lead, 4, random)
        self._songs = Pool(studio.song, 1, random)
        self._song_share = 0.3 if any(clip.set in FULL_SONG_SETS for clip in clips) else 0.08

    def batch(self, size: int) -> list[np.ndarray]:
        """Network inputs, labels, the voice's share of each band, and whether that is known."""
        examples = [self._example() for _ in range(size)]
        return list(map(np.stack, zip(*examples, strict=True)))

    def _example(self) -> tuple[np.ndarray, ...]:
        real = self._chance(self._song_share)
        solo = not real and self._chance(0.09)
        ground = self._songs.draw() if real else self._backings.draw()
        mix = self._song(ground) if real else self._instruments(ground, solo=solo)
        vocal = ground.vocal
        voice_power = np.zeros((CROP_STEPS, SHARE_BANDS), np.float32)
        if not real and not solo and self._chance(0.72):
            singer = self._voices.draw(in_tune_with=ground)
            voice, vocal = self._coloured(singer, 0, 0), singer.vocal
            sung_power = features.mel_power(voice)
            gain = self._voice_gain(sung_power[vocal], features.mel_power(mix)[vocal])
            mix += gain**0.5 * voice
            voice_power = gain * _coarse(sung_power)
        power = features.mel_power(mix)
        mastered = effects.limit(power, self._random) if self._chance(0.4) else power
        return (
            features.network_input(mastered),
            vocal.reshape(CROP_STEPS, -1).mean(axis=1, dtype=np.float32),
            np.sqrt(np.minimum(voice_power / (_coarse(power) + 1e-9), 1)),
            np.array([not real], np.float32),
        )

    def _voice_gain(self, voice_power: np.ndarray, mix_power: np.ndarray) -> float:
        """What balances a voice against all else, where it sings, as an engineer might.

        A voice too faint to hear would teach the network that dense guitars may be singing.
        """
        lead_db = self._random.triangular(*((8, 15, 35) if self._chance(0.06) else _BALANCE_DB))
        ratio = (mix_power.sum() + 1e-3 * mix_power.size) / (voice_power.sum() + 1e-3)
        return 10 ** (lead_db / 10) * float(ratio)

    def _song(self, song: Track) -> np.ndarray:
        mix = self._coloured(song, 0, 0)
        if self._chance(0.2):
            mix += self._coloured(self._backings.draw(), -18, -6)
        if self._chance(0.1):
            mix += self._coloured(self._leads.draw(), -10, 0)
        return mix

    def _instruments(self, backing: Track, *, solo: bool) -> np.ndarray:
        random = self._random
        mix = self._coloured(backing, 0, 0)
        if self._chance(0.3):
            layer = self._coloured(self._backings.draw(in_tune_with=backing), -15, 2)
            if self._chance(0.5):  # Arrangements change, and not only when a voice comes in.
                self._one_end(layer)[:] = 0
            mix += layer
        if self._chance(0.3):
            lead = self._leads.draw(in_tune_with=backing)
            mix += self._coloured(lead, -10, random.choice([0, 0, 6, 20]))
        if solo:
            mix *= 10 ** random.uniform(-2.5, -0.5)
            for _ in range(random.choice([1, 1, 2, 3])):
                mix += self._coloured(self._leads.draw(), -6, 0)
        if self._chance(0.06):  # Music starts and stops.
            hushed = self._one_end(mix)
            hushed *= random.choice([0, 0.003, 0.03])
        return mix

    def _one_end(self, spectra: np.ndarray) -> np.ndarray:
        """A view of all that comes before a random moment, or after it."""
        return np.split(spectra, [self._random.integers(len(spectra))])[self._random.integers(2)]

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _coloured(self, track: Track, low_db: float, high_db: float) -> np.ndarray:
        gain = 10 ** (self._random.uniform(low_db, high_db) / 20)
        return track.spectra * (effects.equaliser(self._random, spread_db=3.5) * gain)


def _coarse(power: np.ndarray) -> np.ndarray:
    steps = power.reshape(CROP_STEPS, SPECTRA_PER_STEP, BANDS).sum(axis=1)
    return steps @ np.repeat(np.eye(SHARE_BANDS, dtype=np.float32), BANDS // SHARE_BANDS, axis=0)
