"""Playing a score on sampled instruments. Each pitch is rendered once, then mixed in as needed."""

from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from musiclib.audio.soundfont import SAMPLE_RATE, held_note
from musiclib.errors import MusiclibError
from musiclib.limits import COMMAND_LIMITS
from musiclib.score.model import Score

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
_HOLDS_S = np.array([1, 4, 16, 64])  # a longer note fades after the last of these
_LONGEST_KEPT_S = 4

_kept_note = lru_cache(maxsize=256)(held_note)


def midi_program(instrument: str) -> int:
    """The General MIDI program of one of ``INSTRUMENTS``, in any letter case."""
    if instrument.capitalize() not in INSTRUMENTS:
        raise MusiclibError(f"The instrument must be one of {', '.join(INSTRUMENTS)}.")
    return INSTRUMENTS[instrument.capitalize()]


def synthesize(score: Score, *, instrument: str = "Piano") -> NDArray[np.float32]:
    """Mono samples at ``SAMPLE_RATE``, peaking just under full scale."""
    program = midi_program(instrument)
    if score.seconds(score.length_quarters) > COMMAND_LIMITS.audio_s:
        hours = COMMAND_LIMITS.audio_s // 3600
        raise MusiclibError(f"This music would play for longer than the limit of {hours} hours.")
    times_s = score.seconds([score.onset_quarters, score.end_quarters])
    starts, ends = np.round(times_s * SAMPLE_RATE).astype(np.int64)
    lengths = np.minimum(ends - starts + len(_RELEASE), _HOLDS_S[-1] * SAMPLE_RATE)
    holds_s = _HOLDS_S[np.searchsorted(_HOLDS_S * SAMPLE_RATE, lengths)]
    notes = sorted(np.column_stack([score.pitch, holds_s, starts, lengths]).tolist())

    sound = np.zeros(ends.max(initial=0) + len(_RELEASE), np.float32)
    for (pitch, hold_s), alike in groupby(notes, lambda note: note[:2]):
        samples = (_kept_note if hold_s <= _LONGEST_KEPT_S else held_note)(program, pitch, hold_s)
        for *_, start, length in alike:
            note = samples[:length].astype(np.float32)
            note[-len(_RELEASE) :] *= _RELEASE
            sound[start : start + length] += note
    sound *= _PEAK / max(sound.max(), -sound.min(), 1)
    return sound
