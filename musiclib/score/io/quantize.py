"""Putting MIDI times on the grid that a notator would have written. Times are in quarters."""

import numpy as np

from musiclib.score.model import Floats

_PLAIN_STEPS = (1, 2, 4, 3, 8, 6, 16, 12)  # steps in a quarter, simplest first
_ALL_STEPS = (*_PLAIN_STEPS, 5, 7, 9, 24, 32, 10, 14, 48)
# The timing error, a note, that a finer grid must save before a played beat is put on it.
_PLAYED_GRID_COST = {1: 0.0, 2: 0.005, 4: 0.02, 3: 0.025, 6: 0.045, 8: 0.055}
_SEQUENCED_SHARE = 0.7
_FEW_TICKS_QUARTERS = 0.015
_EARLY_QUARTERS = 0.1  # a note this far ahead of a beat belongs to that beat


def quantize(onset: Floats, end: Floats, *, tick_quarters: float) -> tuple[Floats, Floats]:
    """Written onsets and ends for played ones. Times that are already written stay as they are."""
    slack = min(1.01 * tick_quarters, 0.004)
    sequenced = np.mean(_on_grid(onset, _PLAIN_STEPS, slack)) >= _SEQUENCED_SHARE
    if not sequenced and np.mean(_on_grid(onset, _ALL_STEPS, slack / 2)) < 0.99:
        return _quantize_played(onset, end)

    written_onset = _snap(onset, _ALL_STEPS, slack, slack, otherwise=onset)
    exact_end = _snap(end, _ALL_STEPS, slack, slack, otherwise=end)
    is_written = np.isin(exact_end, written_onset) | _on_grid(end, _PLAIN_STEPS, slack)
    is_written |= _on_grid(end - onset, _PLAIN_STEPS, slack)
    # Sequencers release notes early, by a few ticks or by a share of their length.
    if np.mean(is_written) < _SEQUENCED_SHARE:
        released = _written_end(written_onset, end, late=0.1, otherwise=exact_end)
        exact_end = np.where(_on_grid(end, (4, 3), slack), exact_end, released)
    else:
        released = _snap(end, (4, 3), 0, _FEW_TICKS_QUARTERS, otherwise=exact_end)
        exact_end = np.where(is_written, exact_end, released)
    return written_onset, np.maximum(exact_end, written_onset + tick_quarters)


def _quantize_played(onset: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Give each beat the grid that explains its onsets most simply."""
    _, beat = np.unique(np.floor(onset + _EARLY_QUARTERS), return_inverse=True)
    costs = [
        np.bincount(beat, np.abs(onset - np.round(onset * steps) / steps) + cost)
        for steps, cost in _PLAYED_GRID_COST.items()
    ]
    steps = np.array(list(_PLAYED_GRID_COST))[np.argmin(costs, axis=0)][beat]
    written_onset = np.round(onset * steps) / steps
    fine = np.where(steps < 3, 4, steps)
    shortest = written_onset + 1 / fine
    nearest = np.maximum(np.round(end * fine) / fine, shortest)
    return written_onset, _written_end(written_onset, end, late=0.3, otherwise=nearest)


def _written_end(onset: Floats, end: Floats, *, late: float, otherwise: Floats) -> Floats:
    """A nearby onset, or else the simplest time nearby, for ends that came early or ``late``."""
    duration = np.maximum(end - onset, 0)
    before, after = np.minimum(late * duration, late / 2), np.minimum(0.45 * duration, 0.45)
    written = _snap(end, _PLAIN_STEPS[:6], before, after, otherwise=otherwise)
    onsets = np.append(np.unique(onset), np.inf)
    first = np.searchsorted(onsets, end - before)
    following = np.stack([onsets[first], onsets[np.minimum(first + 1, len(onsets) - 1)]])
    nearest = following[np.argmin(np.abs(following - end), axis=0), np.arange(len(end))]
    written = np.where((nearest <= end + after) & (nearest > onset), nearest, written)
    return np.where(written > onset, written, otherwise)


def _snap(
    times: Floats,
    grids: tuple[int, ...],
    before: Floats | float,
    after: Floats | float,
    *,
    otherwise: Floats | float,
) -> Floats:
    """For each time, the nearest point within reach on the first grid that has one."""
    snapped = np.broadcast_to(otherwise, times.shape)
    for steps in reversed(grids):
        nearest = np.round(times * steps) / steps
        for point in (np.ceil(times * steps) / steps, nearest):
            snapped = np.where((point >= times - before) & (point <= times + after), point, snapped)
    return snapped


def _on_grid(times: Floats, grids: tuple[int, ...], slack: float) -> np.ndarray:
    return ~np.isnan(_snap(times, grids, slack, slack, otherwise=np.nan))
