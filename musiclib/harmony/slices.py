"""Cutting a score into slices. A slice is a 12-bit integer: bit 0 is C, and 0 is silence."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from musiclib.score.model import Ints, Score

SILENCE = 0
SLICE_COUNT = 1 << 12
HOLDS = (np.arange(SLICE_COUNT)[:, None] >> np.arange(12) & 1).astype(bool)  # (slice, pitch class)
SIZES = HOLDS.sum(axis=1)

# MIDI ticks round tuplets, so a note that ends on a beat can overshoot it by this much.
_SLACK_QUARTERS = 0.02


def slice_of(pitches: Iterable[int]) -> int:
    """The slice that holds these pitches or pitch classes."""
    return sum({1 << int(pitch) % 12 for pitch in pitches})


def pitch_classes(slice_: int) -> list[int]:
    """A slice's pitch classes, rising from C."""
    return np.flatnonzero(HOLDS[slice_]).tolist()


def word(slice_: int) -> str:
    """A slice as other word2vec tools see it: C major is ``0.4.7``."""
    return ".".join(map(str, pitch_classes(slice_)))


def transposed(slices: ArrayLike, semitones: ArrayLike) -> Ints:
    """The slices moved up. The two arguments broadcast."""
    shifted = np.asarray(slices, dtype=np.int64) << np.asarray(semitones) % 12
    return (shifted | shifted >> 12) % SLICE_COUNT


def beat_edges_quarters(score: Score) -> np.ndarray:
    """When each slice starts, and then when the last one ends. Shape (beats + 1,)."""
    return np.append(np.maximum(score.beat_starts_quarters(), 0), score.length_quarters)


def beat_spans(score: Score) -> tuple[Ints, Ints]:
    """The first and the last beat in which each note sounds."""
    starts = score.beat_starts_quarters()
    slack = np.minimum(_SLACK_QUARTERS, score.duration_quarters / 4)
    first = np.searchsorted(starts, score.onset_quarters + slack, side="right") - 1
    last = np.searchsorted(starts, score.end_quarters - slack) - 1
    return first, np.maximum(first, last)


def beat_slices(score: Score) -> Ints:
    """One slice for each beat of the meter. A note that ends on a beat is not in the next one.

    >>> [word(each) for each in beat_slices(Score.from_notes([(0, 2, 60), (1, 1.5, 67)]))]
    ['0', '0.7', '7']
    """
    first, last = beat_spans(score)
    cells = 12 * (len(score.beat_starts_quarters()) + 1)
    pitch_class = score.pitch % 12
    begun = np.bincount(12 * first + pitch_class, minlength=cells)
    ended = np.bincount(12 * (last + 1) + pitch_class, minlength=cells)
    sounding = (begun - ended).reshape(-1, 12).cumsum(axis=0)[:-1] > 0
    return sounding @ (1 << np.arange(12))
