"""Finding what comes back in a melody: exactly, moved along the scale, or in rhythm alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid
from musiclib.generation.planning.guide import Guide
from musiclib.score.image.columns import REST
from musiclib.score.model import Ints

_FURTHEST_BARS = 64
_FURTHEST_SEQUENCE_BARS = 4
_FEWEST_EXACT_EVENTS, _FEWEST_SEQUENCE_EVENTS = 4, 5  # fewer agree by chance


@dataclass(frozen=True)
class Repeat:
    """From ``start`` to ``stop``, a tune plays again what it played ``lag`` ticks before.

    The notes move up by ``steps`` of the scale. If that is None, only their rhythm returns.
    """

    start: int
    stop: int
    lag: int
    steps: int | None


def scale_of(pitches: Ints) -> Ints:
    """Every MIDI pitch in the seven commonest pitch classes of these, or in as many as they use."""
    counts = np.bincount(pitches % 12, minlength=12)
    classes = np.argsort(-counts, kind="stable")[: min(7, np.count_nonzero(counts))]
    return np.flatnonzero(np.isin(np.arange(128) % 12, classes))


def find_repeats(guide: Guide, grid: Grid) -> list[Repeat]:
    """The repeats in time order, none overlapping. At each note the longest is taken."""
    events, bar = guide.events, grid.bar
    unit = bar // 2 if bar % (2 * grid.beat) == 0 else bar
    lags = np.arange(unit, min(grid.bars, _FURTHEST_BARS) * bar + 1, unit)
    lags = lags[np.argsort(lags % bar > 0, kind="stable")]  # a tie goes to whole bars
    then = events.onset[:, None] - lags
    source = events.onset.searchsorted(then)
    group = guide.groups[events.onset // bar]
    same_rhythm = (
        (events.onset[source] == then)
        & (events.rhythm[source] == events.rhythm[:, None])
        & (group[source] == group[:, None])
    )
    pitch = events.symbol[np.maximum.accumulate(np.arange(len(events)) * (events.symbol != REST))]
    degree = scale_of(events.pitches).searchsorted(pitch)
    steps = degree[:, None] - degree[source]

    free = np.ones(len(events), bool)
    repeats = [Repeat(*each, 0) for each in guide.returns]
    for each in repeats:
        free[(each.start < events.onset + events.length) & (events.onset < each.stop)] = False
    same_pitch = events.symbol[source] == events.symbol[:, None]
    exact = _run_lengths(same_rhythm & same_pitch & free[:, None])
    repeats += [
        Repeat(start, stop, int(lags[which]), 0)
        for _, which, start, stop in _take(events, exact, free, _FEWEST_EXACT_EVENTS, unit, bar)
    ]
    moved = same_rhythm & free[:, None] & (steps != 0) & (lags <= _FURTHEST_SEQUENCE_BARS * bar)
    goes_on = moved & (np.diff(steps, axis=0, prepend=0) == 0)
    parallel = moved * (1 + np.roll(_run_lengths(goes_on), -1, axis=0))
    repeats += [
        Repeat(start, stop, int(lags[which]), int(steps[at, which]))
        for at, which, start, stop in _take(events, parallel, free, _FEWEST_SEQUENCE_EVENTS, bar)
    ]
    rhythms = _run_lengths(same_rhythm & free[:, None] & (lags % bar == 0))
    repeats += [
        Repeat(start, stop, int(lags[which]), None)
        for _, which, start, stop in _take(events, rhythms, free, 2, bar)
    ]
    return sorted(repeats, key=lambda each: each.start)


def _run_lengths(matches: NDArray[np.bool_]) -> Ints:
    """For each (event, lag), how many events in a row match from there on."""
    index = np.arange(len(matches))[:, None]
    misses = np.where(matches, len(matches), index)
    return np.minimum.accumulate(misses[::-1], axis=0)[::-1] - index


def _take(
    events: Events,
    runs: Ints,
    free: NDArray[np.bool_],
    fewest: int,
    shortest: int,
    long_enough: float = np.inf,
) -> list[tuple[int, int, int, int]]:
    """The (event, lag number, start, stop) of each run that is taken, which is then not ``free``.

    A run needs ``fewest`` events and ``shortest`` ticks, or two events and ``long_enough`` ticks.
    """
    edges = [*events.onset.tolist(), events.end]
    longest, which = runs.max(axis=1).tolist(), runs.argmax(axis=1).tolist()
    taken = []
    for at in events.notes.tolist():
        count = min(longest[at], len(events) - at)
        ticks = edges[at + count] - edges[at]
        if free[at] and count > 1 and ticks >= (shortest if count >= fewest else long_enough):
            free[at : at + count] = False
            taken.append((at, which[at], edges[at], edges[at + count]))
    return taken
