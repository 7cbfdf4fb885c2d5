"""The columns of a song image. In the melody form, each is one note or rest."""

from dataclasses import dataclass

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Floats, Ints
from musiclib.score.theory import as_fraction

REST = -1


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column's pitch, or ``REST``, and its length."""

    pitch: Ints
    duration_quarters: Floats

    def __len__(self) -> int:
        return len(self.pitch)

    def notes(self) -> list[tuple[float, float, int]]:
        """The (onset, duration, pitch) rows, for ``Score.from_notes``."""
        onsets = np.cumsum(self.duration_quarters) - self.duration_quarters
        rows = zip(
            onsets.tolist(), self.duration_quarters.tolist(), self.pitch.tolist(), strict=True
        )
        return [row for row in rows if row[2] != REST]


def melody_columns(line: Score) -> Columns:
    """The columns of a score that plays one note at a time, such as ``melody`` returns."""
    rests = line.onset_quarters - np.concatenate([[0.0], line.end_quarters])[:-1]
    pitch = np.column_stack([np.full(len(line), REST), line.pitch]).ravel()
    durations = np.column_stack([rests, line.duration_quarters]).ravel()
    heard = durations > EPSILON_QUARTERS
    return Columns(pitch[heard], exact_lengths(durations[heard]))


def column_spans(score: Score) -> tuple[Floats, Ints, Ints]:
    """The polyphonic columns' lengths, and each note's first column and the one after its last.

    A new column starts whenever any note starts or ends.
    """
    times = np.unique(np.concatenate([[0.0], score.onset_quarters, score.end_quarters]))
    edges = times[np.diff(times, prepend=-1) > EPSILON_QUARTERS]
    first = np.searchsorted(edges, score.onset_quarters, side="right") - 1
    stop = np.searchsorted(edges, score.end_quarters, side="right") - 1
    return exact_lengths(np.diff(edges)), first, stop


def exact_lengths(quarters: Floats) -> Floats:
    """Lengths without rounding error, so that equal lengths compare equal."""
    values, index = np.unique(quarters.round(10), return_inverse=True)
    exact = [float(as_fraction(each)) or each for each in values.tolist()]
    return np.array(exact, dtype=float)[index]
