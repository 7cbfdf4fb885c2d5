"""Cutting a score into slices. A slice is a 12-bit integer: bit 0 is C, and 0 is silence."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from musiclib.files import StrPath
from musiclib.score.io.read import read_score
from musiclib.score.model import Ints, Score

SILENCE = 0
SLICE_COUNT = 1 << 12
# Whether each slice holds each pitch class, as (slice, pitch class), and how many it holds.
HOLDS = (np.arange(SLICE_COUNT)[:, None] >> np.arange(12) & 1).astype(bool)
SIZES = HOLDS.sum(axis=1)

# MIDI ticks round tuplets, so a note that ends on a beat can overshoot it by this much.
_SLACK_QUARTERS = 0.02


def slice_of(pitches: Iterable[int]) -> int:
    """Make the slice that holds some pitches.

    Parameters
    ----------
    pitches : iterable of int
        MIDI pitches or pitch classes.

    Returns
    -------
    int

    Examples
    --------
    >>> slice_of([60, 64, 67])
    145
    """
    return sum({1 << int(pitch) % 12 for pitch in pitches})


def pitch_classes(slice_: int) -> list[int]:
    """List a slice's pitch classes.

    Returns
    -------
    list of int
        Rising from C, which is 0.

    Examples
    --------
    >>> pitch_classes(145)
    [0, 4, 7]
    """
    return np.flatnonzero(HOLDS[slice_]).tolist()


def word(slice_: int) -> str:
    """Write a slice as the word that other word2vec tools see.

    Returns
    -------
    str

    Examples
    --------
    >>> word(145)
    '0.4.7'
    """
    return ".".join(map(str, pitch_classes(slice_)))


def transposed(slices: ArrayLike, semitones: ArrayLike) -> Ints:
    """Move slices up.

    Parameters
    ----------
    slices, semitones : int or array of int
        The two broadcast against each other.

    Returns
    -------
    ndarray of int

    Examples
    --------
    >>> word(transposed(145, 7))
    '2.7.11'
    """
    shifted = np.asarray(slices, dtype=np.int64) << np.asarray(semitones) % 12
    return (shifted | shifted >> 12) % SLICE_COUNT


def beat_edges_quarters(score: Score) -> np.ndarray:
    """Find when each slice starts, and then when the last one ends.

    Returns
    -------
    ndarray, shape (beats + 1,)
        In quarter notes from 0.
    """
    return np.append(np.maximum(score.beat_starts_quarters(), 0), score.length_quarters)


def beat_spans(score: Score) -> tuple[Ints, Ints]:
    """Find the first and the last beat in which each note sounds.

    Returns
    -------
    first, last : ndarray of int, shape (notes,)
        Indices into ``beat_slices(score)``.
    """
    starts = score.beat_starts_quarters()
    slack = np.minimum(_SLACK_QUARTERS, score.duration_quarters / 4)
    first = np.searchsorted(starts, score.onset_quarters + slack, side="right") - 1
    last = np.searchsorted(starts, score.end_quarters - slack) - 1
    return first, np.maximum(first, last)


def beat_slices(score: Score | StrPath) -> Ints:
    """Cut a piece into the sets of pitch classes that sound during each beat.

    The beat follows the meter. A note that ends on a beat is not in the next one.

    Parameters
    ----------
    score : Score or path

    Returns
    -------
    ndarray of int, shape (beats,)
        In each slice, bit 0 is C and bit 11 is B. Silence is 0.

    Examples
    --------
    >>> [word(each) for each in beat_slices(Score.from_notes([(0, 2, 60), (1, 1.5, 67)]))]
    ['0', '0.7', '7']
    """
    score = read_score(score)
    first, last = beat_spans(score)
    cells = 12 * (len(score.beat_starts_quarters()) + 1)
    pitch_class = score.pitch % 12
    begun = np.bincount(12 * first + pitch_class, minlength=cells)
    ended = np.bincount(12 * (last + 1) + pitch_class, minlength=cells)
    sounding = (begun - ended).reshape(-1, 12).cumsum(axis=0)[:-1] > 0
    return sounding @ (1 << np.arange(12))
