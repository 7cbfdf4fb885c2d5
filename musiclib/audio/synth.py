"""Playing a score on sampled instruments. Each pitch is rendered once, then mixed in as needed."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from musiclib.audio.encode import Samples
from musiclib.audio.expression import expression
from musiclib.audio.room import TAIL_SAMPLES, in_a_room
from musiclib.audio.soundfont import SAMPLE_RATE, held_note
from musiclib.errors import MusiclibError
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.model import Score
from musiclib.score.notes import DEFAULT_VELOCITY, Ints

# Each instrument's General MIDI program.
INSTRUMENTS = {
    "Piano": 0,
    "Harpsichord": 6,
    "Music box": 10,
    "Marimba": 12,
    "Organ": 19,
    "Guitar": 24,
    "Violin": 40,
    "Harp": 46,
    "Strings": 48,
    "Clarinet": 71,
    "Flute": 73,
}

_PEAK = 0.95
_RELEASE = np.geomspace(1, 0.002, SAMPLE_RATE // 4, dtype=np.float32)  # a damper falling
_FADE_SAMPLES = SAMPLE_RATE // 8  # at the very end, where the room still rings
_HOLDS_S = np.array([1, 4, 16, 64])  # a longer note fades after the last of these
_LONGEST_KEPT_S = 4
_LOUDNESS_EXPONENT = 1.5  # from velocity to amplitude: pianissimo is 15 dB under fortissimo
_BLOCK_SAMPLES = 40 * SAMPLE_RATE
_MOST_KEPT_SAMPLES = 360 * SAMPLE_RATE  # a longer sound is mixed twice, first to find its peak

_kept_note = lru_cache(maxsize=128)(held_note)


def midi_program(instrument: str) -> int:
    """The General MIDI program of one of ``INSTRUMENTS``, in any letter case."""
    if instrument.capitalize() not in INSTRUMENTS:
        raise MusiclibError(f"The instrument must be one of {', '.join(INSTRUMENTS)}.")
    return INSTRUMENTS[instrument.capitalize()]


class Sound(np.ndarray):
    """An array of mono float32 samples that knows its ``sample_rate``, in Hz."""

    sample_rate = SAMPLE_RATE

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Whatever is computed from the samples is a plain array or number."""
        return array[()] if return_scalar else array.view(np.ndarray)


def synthesize(score: Score, *, instrument: str = "Piano") -> Sound:
    """Play a score, following its tempos and dynamics, with accents, breaths and a little room.

    Parameters
    ----------
    score : Score
    instrument : str
        One of ``INSTRUMENTS``.

    Returns
    -------
    Sound, shape (samples,)
        A NumPy array that peaks just under 1, with the attribute ``sample_rate``.

    Examples
    --------
    >>> sound = synthesize(Score.from_notes([(0, 2, 69)], tempo_bpm=60), instrument="Flute")
    >>> len(sound) / sound.sample_rate
    2.25
    """
    mix = _Mix(score, midi_program(instrument), COMMAND_LIMITS)
    sound = np.empty(mix.length, np.float32)
    for start, block in zip(range(0, mix.length, _BLOCK_SAMPLES), mix.blocks(), strict=True):
        sound[start : start + len(block)] = block
    sound *= _PEAK / _peak(sound)
    return sound.view(Sound)


def sound_blocks(score: Score, *, instrument: str, limits: Limits) -> Iterator[Samples]:
    """Yield ``synthesize``'s samples a second at a time; a long sound is never held whole."""
    mix = _Mix(score, midi_program(instrument), limits)
    kept = list(mix.blocks()) if mix.length <= _MOST_KEPT_SAMPLES else None
    gain = _PEAK / max(map(_peak, kept or mix.blocks()))
    for block in kept or mix.blocks():
        for start in range(0, len(block), SAMPLE_RATE):
            yield block[start : start + SAMPLE_RATE] * np.float32(gain)


def _peak(samples: Samples) -> float:
    return max(float(samples.max()), -float(samples.min()), 1.0)


class _Mix:
    """A score's notes as spans of samples."""

    def __init__(self, score: Score, program: int, limits: Limits) -> None:
        starts_s, ends_s = score.seconds([score.onset_quarters, score.end_quarters])
        held_s = np.minimum(ends_s - starts_s, _HOLDS_S[-1])
        limits.check_sound(ends_s.max(initial=0), held_s.sum())
        accents, breaths_s = expression(score)
        last_s, ends_s = ends_s.max(initial=0), ends_s - breaths_s
        self.program, self.pitch = program, score.pitch
        self.starts, ends = np.round(np.array([starts_s, ends_s]) * SAMPLE_RATE).astype(np.int64)
        self.lengths = np.minimum(ends - self.starts + len(_RELEASE), _HOLDS_S[-1] * SAMPLE_RATE)
        self.gains = accents * (score.velocity / DEFAULT_VELOCITY) ** _LOUDNESS_EXPONENT
        self.length = round(last_s * SAMPLE_RATE) + len(_RELEASE)

    def blocks(self) -> Iterator[Samples]:
        """Yield the samples in blocks. A note that rings past its block is carried over."""
        carried = np.zeros(0, np.float32)
        for first in range(0, self.length, _BLOCK_SAMPLES):
            size = min(_BLOCK_SAMPLES, self.length - first)
            notes = np.flatnonzero((self.starts >= first) & (self.starts < first + size))
            reach = (self.starts[notes] + self.lengths[notes]).max(initial=0) - first
            dry = np.zeros(max(size, reach, len(carried) - TAIL_SAMPLES), np.float32)
            self._add(notes, dry, first)
            block = in_a_room(dry)
            block[: len(carried)] += carried
            carried = block[size:].copy()
            left = self.length - first - np.arange(max(size - _FADE_SAMPLES, 0), size)
            block[size - len(left) : size] *= np.minimum(left / _FADE_SAMPLES, 1)
            yield block[:size]

    def _add(self, notes: Ints, block: Samples, first: int) -> None:
        holds_s = _HOLDS_S[np.searchsorted(_HOLDS_S * SAMPLE_RATE, self.lengths[notes])]
        order = np.lexsort((holds_s, self.pitch[notes]))
        columns = self.pitch[notes], holds_s, self.starts[notes] - first, self.lengths[notes]
        rows = zip(*(each[order].data for each in (*columns, self.gains[notes])), strict=True)
        for (pitch, hold_s), alike in groupby(rows, lambda note: note[:2]):
            render = _kept_note if hold_s <= _LONGEST_KEPT_S else held_note
            samples = render(self.program, pitch, hold_s)
            for *_, start, length, gain in alike:
                note = np.multiply(samples[:length], gain, dtype=np.float32)
                note[-len(_RELEASE) :] *= _RELEASE
                block[start : start + length] += note
