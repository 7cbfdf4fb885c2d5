"""A staff's notes as bars of voices. Time is in whole ticks, so that every sum is exact."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.model import Score
from musiclib.score.notation.values import Value, tied_values
from musiclib.score.notes import EPSILON_QUARTERS, Floats, Ints
from musiclib.score.theory import Meter, as_fraction

WHOLE_BAR = "measure"  # the name of the value of a rest that fills its bar

_MOST_TICKS_A_QUARTER = 1_000_000
_FALLBACK_TICKS_A_QUARTER = 10_080
_MOST_VOICES = 100


class Symbol(NamedTuple):
    """One printed note, chord or (with no notes) rest."""

    start_ticks: int  # from the bar's downbeat
    value: Value
    notes: tuple[int, ...]  # as indices into the score, from the lowest
    tied_from: bool = False
    tied_on: bool = False


class _Chord(NamedTuple):
    start: int
    end: int
    notes: tuple[int, ...]


@dataclass(frozen=True)
class Grid:
    """A score's bars. ``edges_ticks`` has one more entry than ``meters``, and may start below 0."""

    quarter_ticks: int
    edges_ticks: list[int]
    meters: list[Meter]

    def ticks(self, quarters: Floats) -> Ints:
        """Times in ticks."""
        return np.rint(quarters * self.quarter_ticks).astype(np.int64)

    def bars(self, ticks: Ints) -> Ints:
        """The bar in which each time falls."""
        return np.searchsorted(self.edges_ticks, ticks, side="right") - 1


def bar_grid(score: Score) -> Grid:
    """The score's bars, on the coarsest ticks that hold all its times."""
    starts = score.bar_starts_quarters()
    downbeats = [run.downbeat_quarters for run in score.bar_runs]
    runs = np.searchsorted(downbeats, starts + EPSILON_QUARTERS, side="right") - 1
    meters = [score.bar_runs[each].meter for each in runs.tolist()]
    edges = np.append(starts, starts[-1] + meters[-1].bar_quarters)
    times = np.concatenate([edges, score.onset_quarters, score.end_quarters])
    ticks = 16
    for fraction in np.unique((times % 1).round(10)).tolist():
        ticks = math.lcm(ticks, as_fraction(fraction).denominator)
        if ticks > _MOST_TICKS_A_QUARTER:
            ticks = _FALLBACK_TICKS_A_QUARTER
            break
    return Grid(ticks, np.rint(edges * ticks).astype(np.int64).tolist(), meters)


def voices_by_bar(
    score: Score, notes: Ints, lanes: Ints, grid: Grid
) -> Iterator[dict[int, list[Symbol]]]:
    """Yield each bar of a staff: the symbols of voice 0, and of any others that sound in it.

    Notes that start and end together are a chord, which takes the first voice that is free.
    ``lanes`` keeps apart the notes that double a pitch.
    """
    chords = _chords(score, notes, lanes, grid)
    coming = next(chords, None)
    latest: list[_Chord] = []  # by voice
    for bar, bar_end in enumerate(grid.edges_ticks[1:]):
        downbeat = grid.edges_ticks[bar]
        voices: dict[int, list[_Chord]] = {0: []}
        voices |= {i: [each] for i, each in enumerate(latest) if each.end > downbeat}
        while coming and coming.start < bar_end:
            voice = 0
            while voice < len(latest) and latest[voice].end > coming.start:
                voice += 1
            if voice == _MOST_VOICES:
                raise MusiclibError(
                    "Too many notes overlap on one staff to be written as notation."
                )
            latest[voice : voice + 1] = [coming]
            voices.setdefault(voice, []).append(coming)
            coming = next(chords, None)
        yield {voice: _symbols(voices[voice], bar, grid) for voice in sorted(voices)}


def _chords(score: Score, notes: Ints, lanes: Ints, grid: Grid) -> Iterator[_Chord]:
    """In order of time, and from the top down."""
    start = grid.ticks(score.onset_quarters[notes])
    end = np.maximum(grid.ticks(score.end_quarters[notes]), start + 1)
    order = np.lexsort((-score.pitch[notes], start))
    columns = (each[order].data for each in (start, end, lanes[notes], notes))
    for time, rows in groupby(zip(*columns, strict=True), itemgetter(0)):
        together: dict[tuple[int, int], list[int]] = {}
        for _, stop, lane, note in rows:
            together.setdefault((stop, lane), []).append(note)
        for (stop, _), members in together.items():
            yield _Chord(time, stop, tuple(members[::-1]))


def _symbols(chords: list[_Chord], bar: int, grid: Grid) -> list[Symbol]:
    downbeat, meter, quarter = grid.edges_ticks[bar], grid.meters[bar], grid.quarter_ticks
    length = grid.edges_ticks[bar + 1] - downbeat
    time = max(-downbeat, 0)
    if not chords and not time and length == round(meter.bar_quarters * quarter):
        return [Symbol(0, Value(length, WHOLE_BAR, 0, 1), ())]
    symbols = []
    for start, end, notes in [*chords, _Chord(downbeat + length, 0, ())]:
        start, end = start - downbeat, end - downbeat
        if time < start:
            for value in tied_values(time, start, meter, quarter, True):
                symbols.append(Symbol(time, value, ()))
                time += value.ticks
        for value in tied_values(time, min(end, length), meter, quarter, False) if notes else ():
            symbols.append(Symbol(time, value, notes, time > start, time + value.ticks < end))
            time += value.ticks
    return symbols
