"""Lines within a score, each held as the ascending indices of notes with distinct onsets."""

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Floats, Ints

_LEGATO_QUARTERS = 0.2  # a player's fingers overlap neighbouring notes by less than this
_SINGLE_LINE_SHARE = 0.9  # leaves room for double stops and alternative notes


def top_notes(score: Score, among: Ints) -> Ints:
    """The top line (skyline) of the notes ``among``.

    A held note gives way only to a note at least as high, so the accompaniment under it never
    cuts it short.
    """
    onset, duration, pitch = score.onset_quarters, score.duration_quarters, score.pitch
    order = among[np.lexsort((duration[among], pitch[among], onset[among].round(6)))]
    tops = order[np.diff(onset[order], append=np.inf) > EPSILON_QUARTERS]

    kept = []
    held_pitch, held_end, held_length = -1, 0.0, 0.0
    columns = (column.tolist() for column in (tops, onset[tops], duration[tops], pitch[tops]))
    for index, start, length, height in zip(*columns, strict=True):
        overlap = held_end - start
        if height >= held_pitch or (
            overlap < _LEGATO_QUARTERS and overlap < length / 3 and overlap < held_length / 3
        ):
            kept.append(index)
            held_pitch, held_end, held_length = height, start + length, length
    return np.array(kept, dtype=np.int64)


def notes_by_part(score: Score) -> dict[int, Ints]:
    """The notes of each part that has any."""
    order = np.argsort(score.part, kind="stable")
    parts, starts = np.unique(score.part[order], return_index=True)
    return dict(zip(parts.tolist(), np.split(order, starts)[1:], strict=True))


def is_single_line(top: Ints, notes: Ints) -> bool:
    """Whether ``notes`` hold little besides their top line, ``top``."""
    return len(top) >= _SINGLE_LINE_SHARE * len(notes)


def bar_quarters_at(score: Score, times_quarters: Floats) -> Floats:
    """The length of a full bar in the meter in force at each time."""
    starts = [run.downbeat_quarters for run in score.bar_runs[1:]]
    lengths = np.array([run.meter.bar_quarters for run in score.bar_runs])
    return lengths[np.searchsorted(starts, times_quarters + EPSILON_QUARTERS)]


def with_rests_filled(score: Score, line: Ints, other: Ints) -> Ints:
    """``line``, and the notes of ``other`` that start while it rests for a bar or more."""
    rest_starts = np.append(-np.inf, score.onset_quarters[line] + score.duration_quarters[line])
    rest_ends = np.append(score.onset_quarters[line], np.inf)
    onset = score.onset_quarters[other]
    rest = np.searchsorted(rest_ends, onset + EPSILON_QUARTERS)
    is_long = (rest_ends - rest_starts)[rest] > bar_quarters_at(score, onset) - EPSILON_QUARTERS
    return np.union1d(line, other[is_long & (onset > rest_starts[rest] - EPSILON_QUARTERS)])
