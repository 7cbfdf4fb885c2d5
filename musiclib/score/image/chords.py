"""Polyphony as columns: a new column starts whenever any note starts or ends."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from musiclib.score.image.columns import exact_lengths
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score

Voice = tuple[int, int]  # a pitch, and a lane that is 0 unless voices double that pitch


class ChordColumn(NamedTuple):
    """The notes that start in a column, and those held over into it. With neither, a rest."""

    duration_quarters: float
    struck: tuple[Voice, ...]
    held: tuple[Voice, ...]


def column_spans(score: Score) -> tuple[Floats, Ints, Ints]:
    """The columns' lengths, and for each note its first column and the one after its last."""
    times = np.unique(np.concatenate([[0.0], score.onset_quarters, score.end_quarters]))
    edges = times[np.diff(times, prepend=-1) > EPSILON_QUARTERS]
    first = np.searchsorted(edges, score.onset_quarters, side="right") - 1
    stop = np.searchsorted(edges, score.end_quarters, side="right") - 1
    return exact_lengths(np.diff(edges)), first, stop


def chord_columns(score: Score) -> list[ChordColumn]:
    """Every voice of a score, as columns."""
    lengths, first, stop = column_spans(score)
    struck: list[list[Voice]] = [[] for _ in lengths]
    held: list[list[Voice]] = [[] for _ in lengths]
    voices = zip(score.pitch.tolist(), score.unison_lanes().tolist(), strict=True)
    for voice, start, end in zip(voices, first.tolist(), stop.tolist(), strict=True):
        for column in range(start, end):
            (held if column > start else struck)[column].append(voice)
    return [
        ChordColumn(length, tuple(sorted(new)), tuple(sorted(old)))
        for length, new, old in zip(lengths.tolist(), struck, held, strict=True)
    ]


def chord_notes(columns: Iterable[ChordColumn]) -> list[tuple[float, float, int]]:
    """The (onset, duration, pitch) rows. A held note that was not sounding is struck."""
    spans: list[list] = []
    sounding: dict[Voice, list] = {}
    time = 0.0
    for column in columns:
        sounding = {voice: sounding[voice] for voice in column.held if voice in sounding}
        for voice in (*column.struck, *(each for each in column.held if each not in sounding)):
            sounding[voice] = [time, 0.0, voice[0]]
            spans.append(sounding[voice])
        for span in sounding.values():
            span[1] += column.duration_quarters
        time += column.duration_quarters
    return [(onset, duration, pitch) for onset, duration, pitch in spans]
