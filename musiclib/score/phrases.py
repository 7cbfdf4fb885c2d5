"""Dividing a melody into phrases, by its long notes, its bars and a preferred length.

The rules are the grouping preferences of Lerdahl and Jackendoff, weighed together by dynamic
programming as in Temperley's Grouper.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from musiclib.score.theory import Meter

_COST_OF_A_BOUNDARY = 1.5
_COST_OF_TWICE_THE_LENGTH = 2.0
_LONGEST_PHRASE = 4  # in preferred lengths, unless no note starts sooner
_ROUNDING = 1e-6


def phrase_bars(meter: Meter) -> int:
    """The usual length of a phrase: four short bars, or two of four beats or more.

    >>> phrase_bars(Meter(6, 8)), phrase_bars(Meter(4, 4))
    (4, 2)
    """
    return 2 if meter.bar_quarters / meter.beat_quarters >= 4 else 4


def phrase_starts(
    onset_bars: NDArray, end_bars: float, usual_bars: int, *, hints: Collection[float] = ()
) -> list[int]:
    """The notes that start a phrase.

    Parameters
    ----------
    onset_bars : ndarray, shape (notes,)
        Rising times, in bars from the first note, so that a bar includes its upbeat.
    end_bars : float
        When the melody ends.
    usual_bars : int
        The preferred length of a phrase.
    hints : collection of float
        Onsets that are likely to start one, such as those of repeated passages.

    Returns
    -------
    list of int
        Indices of notes, starting with 0.

    Examples
    --------
    >>> phrase_starts(np.array([0, 0.5, 1, 2, 2.5, 3]), 4, usual_bars=2)
    [0, 3]
    """
    gaps = np.diff(onset_bars, append=end_bars)
    strength = np.log2(np.clip(gaps / np.median(gaps), 0.5, 6))[:-1]
    strength -= (strength > 0) & (gaps[1:] > 1.4 * gaps[:-1])  # a longer note is still to come
    strength += 1.5 * np.isin(onset_bars[1:], list(hints))
    for bars, bonus in ((1, 1.0), (2, 0.25), (usual_bars, 0.25)):
        strength += bonus * ((onset_bars[1:] + _ROUNDING) % bars < 2 * _ROUNDING)
    notes = np.append(0, np.flatnonzero(strength > 0.5) + 1)
    times = np.append(onset_bars[notes], end_bars)
    gain = np.append(strength[notes[1:] - 1] - _COST_OF_A_BOUNDARY, 0)

    best, before = np.zeros(len(times)), [0] * len(times)
    earliest = times.searchsorted(times - _LONGEST_PHRASE * usual_bars).tolist()
    for at in range(1, len(times)):
        first = min(earliest[at], at - 1)
        doublings = np.abs(np.log2((times[at] - times[first:at]) / usual_bars))
        scores = best[first:at] - _COST_OF_TWICE_THE_LENGTH * doublings
        before[at] = first + int(scores.argmax())
        best[at] = scores.max() + gain[at - 1]
    starts = [before[-1]]
    while starts[-1]:
        starts.append(before[starts[-1]])
    return notes[starts[::-1]].tolist()
