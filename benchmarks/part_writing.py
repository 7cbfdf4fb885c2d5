"""What a harmony teacher counts in four parts, read from the notes alone."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from musiclib.harmony.harmonizing.voicing import RANGES
from musiclib.score.model import Floats, Ints, Score

_SILENT = -1
_TRIADS_AND_SEVENTHS = (
    *((0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 4, 8)),
    *((0, 4, 7, 10), (0, 3, 7, 10), (0, 4, 7, 11), (0, 3, 6, 10), (0, 3, 6, 9)),
)


def sounding(score: Score, times: Floats) -> Ints:
    """Each part's pitch at each time, of shape (times, parts); -1 in a rest."""
    columns = []
    for part in range(len(score.part_names)):
        own = score.part == part
        latest = np.searchsorted(score.onset_quarters[own], times + 0.01) - 1
        is_on = (latest >= 0) & (score.end_quarters[own][latest] > times + 0.01)
        columns.append(np.where(is_on, score.pitch[own][latest], _SILENT))
    return np.column_stack(columns)


def parallels(score: Score) -> int:
    """How often two voices move the same way from a fifth to a fifth, or an octave to an octave."""
    pitches = sounding(score, np.unique(score.onset_quarters.round(3)))
    count = 0
    for upper, lower in combinations(pitches.T, 2):
        interval = np.where((upper == _SILENT) | (lower == _SILENT), -1, abs(upper - lower) % 12)
        is_kept = (interval[1:] == interval[:-1]) & np.isin(interval[1:], (0, 7))
        count += int((is_kept & (np.diff(upper) * np.diff(lower) > 0)).sum())
    return count


def beat_chords(score: Score) -> list[frozenset[int] | None]:
    """Each sounding beat's pitch classes, if three or more and all of one triad or seventh."""
    chords = [
        {(root + n) % 12 for n in each} for each in _TRIADS_AND_SEVENTHS for root in range(12)
    ]
    rows = sounding(score, score.beat_starts_quarters()).tolist()
    heard = [frozenset(pitch % 12 for pitch in row if pitch != _SILENT) for row in rows]
    return [
        each if len(each) >= 3 and any(each <= chord for chord in chords) else None
        for each in heard
        if each
    ]


def ends_five_to_one(score: Score) -> bool:
    """Whether the bass's last two pitch classes are the key's fifth degree and its tonic."""
    degrees = (score.pitch[score.part == 3] - score.key.tonic) % 12
    return degrees[np.diff(degrees, prepend=-1) != 0][-2:].tolist() == [7, 0]


def out_of_range(score: Score) -> int:
    """How many notes of the lower voices lie outside a textbook's ranges."""
    return sum(
        int((~np.isin(score.pitch[score.part == part], pitches)).sum())
        for part, pitches in enumerate(RANGES.values(), 1)
    )


def summary(scores: Sequence[Score]) -> dict[str, float]:
    """Every count, over some pieces in four parts."""
    chords = [beat_chords(score) for score in scores]
    bass_moves = np.concatenate([np.diff(each.pitch[each.part == 3]) for each in scores])
    bars = sum(len(score.bar_starts_quarters()) for score in scores)
    return {
        "parallels": sum(map(parallels, scores)) / bars,
        "chords": 100 * float(np.mean([each is not None for piece in chords for each in piece])),
        "kinds": float(np.median([len(set(piece) - {None}) for piece in chords])),
        "cadences": 100 * float(np.mean([ends_five_to_one(score) for score in scores])),
        "outside": 100 * sum(map(out_of_range, scores)) / sum(np.sum(s.part > 0) for s in scores),
        "bass_steps": 100 * float(np.isin(abs(bass_moves), (1, 2)).mean()),
    }
