"""What changes in the course of a piece: its meter, tempo and key signature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from musiclib.score.notes import Floats
from musiclib.score.theory import Meter

DEFAULT_TEMPO_BPM = 100.0
TEMPO_RANGE_BPM = (4, 1000)


@dataclass(frozen=True)
class BarRun:
    """Full bars in one meter, from a downbeat until the next run cuts them off.

    A pickup's downbeat lies before time 0.
    """

    downbeat_quarters: float = 0.0
    meter: Meter = Meter()  # noqa: RUF009


@dataclass(frozen=True)
class Tempo:
    """Quarter notes a minute, from a time on."""

    start_quarters: float = 0.0
    bpm: float = DEFAULT_TEMPO_BPM


def clock_seconds(tempos: Sequence[Tempo], quarters: ArrayLike) -> Floats:
    """The clock times of times in quarters, under tempos that start from 0."""
    starts = np.array([tempo.start_quarters for tempo in tempos])
    quarter_s = np.array([60 / tempo.bpm for tempo in tempos])
    starts_s = np.concatenate([[0.0], np.cumsum(np.diff(starts) * quarter_s[:-1])])
    times = np.asarray(quarters, dtype=float)
    index = np.maximum(np.searchsorted(starts, times, side="right") - 1, 0)
    return starts_s[index] + (times - starts[index]) * quarter_s[index]


@dataclass(frozen=True)
class KeySignature:
    """A signature's sharps (flats are negative) from a time on, and the mode if it is named."""

    start_quarters: float = 0.0
    sharps: int = 0
    mode: str = ""  # one of ``theory.MODE_FIFTHS``
