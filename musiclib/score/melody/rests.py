"""Closing up the bars in which a melody waits for its accompaniment."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Floats, Ints
from musiclib.score.timeline import BarRun, KeySignature, Tempo

Change = TypeVar("Change", Tempo, KeySignature)


def without_long_rests(line: Score) -> Score:
    """A melody without the silent bars of its introduction and interludes.

    A lone silent bar between two phrases belongs to the tune, and stays.

    Parameters
    ----------
    line : Score
        Usually the result of ``melody``.

    Returns
    -------
    Score
        The same notes in the same order, each at its old place in its bar, in its old meter and
        at its old tempo.

    Examples
    --------
    >>> late = Score.from_notes([(9, 3, 60), (24, 4, 62)])
    >>> without_long_rests(late).onset_quarters.tolist()
    [1.0, 4.0]
    """
    if not len(line):
        return line
    starts = line.bar_starts_quarters()
    first_bars = _bars_at(starts, line.onset_quarters + EPSILON_QUARTERS)
    last_bars = np.maximum(first_bars, _bars_at(starts, line.end_quarters - EPSILON_QUARTERS))
    entering = np.bincount(first_bars, minlength=len(starts) + 1)
    leaving = np.bincount(last_bars + 1, minlength=len(starts) + 1)
    sounding = np.cumsum(entering - leaving)[:-1] > 0
    kept = sounding.copy()
    kept[1:-1] |= sounding[:-2] & sounding[2:]
    if kept.all():
        return line

    lengths = np.diff(np.maximum(starts, 0), append=line.length_quarters)
    removed_before = np.cumsum(lengths * ~kept) - lengths * ~kept

    def moved(times: Floats) -> Floats:
        bars = _bars_at(starts, times + EPSILON_QUARTERS)
        return np.where(kept[bars], times, np.maximum(starts[bars], 0)) - removed_before[bars]

    return replace(
        line,
        onset_quarters=np.maximum(moved(line.onset_quarters), 0),
        bar_runs=_bar_runs(line, starts[kept], (starts - removed_before)[kept]),
        tempos=_changes(line.tempos, moved),
        key_signatures=_changes(line.key_signatures, moved),
    )


def _bars_at(bar_starts: Floats, times: Floats) -> Ints:
    return np.maximum(np.searchsorted(bar_starts, times) - 1, 0)


def _bar_runs(line: Score, old_starts: Floats, new_starts: Floats) -> tuple[BarRun, ...]:
    """The runs that put a barline at each new start, in the meter of the old one."""
    downbeats = np.array([run.downbeat_quarters for run in line.bar_runs])
    old_runs = _bars_at(downbeats, old_starts + EPSILON_QUARTERS)
    runs: list[BarRun] = []
    expected = np.inf
    for old_run, start in zip(old_runs.tolist(), new_starts.tolist(), strict=True):
        meter = line.bar_runs[old_run].meter
        if abs(start - expected) > EPSILON_QUARTERS or meter != runs[-1].meter:
            runs.append(BarRun(start, meter))
        expected = start + meter.bar_quarters
    return tuple(runs)


def _changes(changes: tuple[Change, ...], moved: Callable[[Floats], Floats]) -> tuple[Change, ...]:
    """Tempos or signatures at their new starts. Of several within one cut, the last holds."""
    starts = moved(np.array([each.start_quarters for each in changes], float))
    holds = np.diff(starts, append=np.inf) > EPSILON_QUARTERS
    return tuple(
        replace(changes[index], start_quarters=max(float(starts[index]), 0.0))
        for index in np.flatnonzero(holds)
    )
