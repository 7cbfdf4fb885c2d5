"""Laying played notes out as notation: staves, voices, bars, note values, ties and spelling.

Time here is in whole ticks, so that every sum is exact.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from musiclib.score.image.columns import as_fraction
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import LETTER_SEMITONES, MIDDLE_C, NOTE_VALUE_QUARTERS, Key, Meter, spell

_MOST_TICKS_A_QUARTER = 1_000_000
_FALLBACK_TICKS_A_QUARTER = 10_080
_DOTTED_VALUES = sorted(
    (
        (Fraction(quarters) * (2 - Fraction(1, 2**dots)), name, dots)
        for name, quarters in NOTE_VALUE_QUARTERS.items()
        for dots in (0, 1)
        if quarters <= 8
    ),
    reverse=True,
)


@dataclass(frozen=True, slots=True)
class Symbol:
    """One printed note, chord or (with no pitches) rest."""

    start_ticks: int  # from the bar's downbeat
    ticks: int
    pitches: tuple[int, ...]
    value: str  # such as "eighth"; empty if it is too short to have a name
    dots: int
    tuplet: int  # 3 for a triplet, 1 for none
    tied_from: bool
    tied_on: bool


@dataclass(frozen=True)
class Grid:
    """A score's bars. ``edges_ticks`` has one more entry than ``meters``, and may start below 0."""

    quarter_ticks: int
    edges_ticks: list[int]
    meters: list[Meter]

    def ticks(self, quarters: float) -> int:
        """A time in ticks."""
        return round(quarters * self.quarter_ticks)


def bar_grid(score: Score) -> Grid:
    """The score's bars, on the coarsest ticks that hold all its times."""
    starts = score.bar_starts_quarters()
    downbeats = [run.downbeat_quarters for run in score.bar_runs]
    meters = [
        score.bar_runs[bisect_right(downbeats, each + EPSILON_QUARTERS) - 1].meter
        for each in starts
    ]
    edges = np.append(starts, starts[-1] + meters[-1].bar_quarters)
    times = np.concatenate([edges, score.onset_quarters, score.end_quarters])
    fractions = np.unique((times % 1).round(10)).tolist()
    ticks = math.lcm(16, *(as_fraction(each).denominator for each in fractions))
    ticks = ticks if ticks <= _MOST_TICKS_A_QUARTER else _FALLBACK_TICKS_A_QUARTER
    return Grid(ticks, [round(each * ticks) for each in edges.tolist()], meters)


def staves(score: Score) -> Iterator[tuple[str, Score]]:
    """Each part's name and notes. A lone part with chords over a wide range takes two staves."""
    for index, name in enumerate(score.part_names):
        notes = score.select(score.part == index)
        low = notes.pitch < MIDDLE_C
        overlaps = np.any(notes.onset_quarters[1:] < notes.end_quarters[:-1] - EPSILON_QUARTERS)
        if (
            len(score.part_names) == 1
            and overlaps
            and notes.pitch.min() < 53 < 64 < notes.pitch.max()
        ):
            yield from ((name, notes.select(~low)), (name, notes.select(low)))
        elif len(notes):
            yield name, notes


def voices_by_bar(staff: Score, grid: Grid) -> list[list[list[Symbol]]]:
    """The symbols of a staff, as ``[bar][voice][symbol]``. Every bar has at least one voice."""
    bars: list[dict[int, list]] = [defaultdict(list, {0: []}) for _ in grid.meters]
    for voice, start, end, pitches in _chords(staff, grid):
        index = bisect_right(grid.edges_ticks, start) - 1
        while index < len(bars) and grid.edges_ticks[index] < end:
            bars[index][voice].append((start, end, pitches))
            index += 1
    return [
        [list(_symbols(bar[voice], index, grid)) for voice in sorted(bar)]
        for index, bar in enumerate(bars)
    ]


def tuplet_span(tuplet: int) -> int:
    """How many plain notes a tuplet's notes take the time of: 2 for 3, and 4 for 5 or 7."""
    return 1 << tuplet.bit_length() - 1


def spelling(pitch: int, key: Key) -> tuple[str, int, int]:
    """The letter, alteration and octave that ``key`` makes most natural for a pitch."""
    flattest = key.sharps - (2 if key.mode == "minor" else 3)
    name = spell((pitch * 7 - flattest) % 12 + flattest)
    alter = name.count("#") - name.count("b")
    return name[0], alter, (pitch - alter - LETTER_SEMITONES[name[0]]) // 12 - 1


def _chords(staff: Score, grid: Grid) -> Iterator[tuple[int, int, int, tuple[int, ...]]]:
    """Notes that start and end together, each in the first voice that is free."""
    chords: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for (onset, duration, pitch), lane in zip(staff.notes(), staff.unison_lanes(), strict=True):
        start = grid.ticks(onset)
        chords[start, max(start + 1, grid.ticks(onset + duration)), lane].append(pitch)
    voice_ends: list[int] = []
    for (start, end, _), pitches in sorted(chords.items(), key=lambda c: (c[0][0], -c[1][-1])):
        voice = next((i for i, each in enumerate(voice_ends) if each <= start), len(voice_ends))
        voice_ends[voice : voice + 1] = [end]
        yield voice, start, end, tuple(pitches)


def _symbols(
    chords: list[tuple[int, int, tuple[int, ...]]], bar: int, grid: Grid
) -> Iterator[Symbol]:
    downbeat, bar_end = grid.edges_ticks[bar : bar + 2]
    beat = grid.ticks(grid.meters[bar].beat_quarters)
    time = max(downbeat, 0)
    for start, end, pitches in [*chords, (bar_end, bar_end, ())]:
        for first, last, sounding in (
            (time, start, ()),
            (max(start, time), min(end, bar_end), pitches),
        ):
            cuts = _cuts(first - downbeat, last - downbeat, beat, grid.quarter_ticks)
            for left, right in pairwise(cuts):
                _, value, dots, tuplet = _value(right - left, grid.quarter_ticks)
                ties = left + downbeat > start, right + downbeat < end
                yield Symbol(left, right - left, sounding, value, dots, tuplet, *ties)
        time = end


def _cuts(start: int, end: int, beat: int, quarter: int) -> list[int]:
    """Where a span is divided so that each piece has a note value, on beats if it can be."""
    cuts = [start]
    while start < end:
        ticks, _, _, tuplet = _value(end - start, quarter)
        next_beat, last_beat = (start // beat + 1) * beat, end // beat * beat
        if ticks < end - start and start % beat and next_beat < end:
            ticks = _value(next_beat - start, quarter)[0]
        elif ticks < end - start and tuplet > 1 and last_beat > start:
            ticks = _value(last_beat - start, quarter)[0]
        start += ticks
        cuts.append(start)
    return cuts


@lru_cache(maxsize=4096)
def _value(ticks: int, quarter: int) -> tuple[int, str, int, int]:
    """The longest symbol within ``ticks``: its ticks, value, dots and tuplet."""
    length = Fraction(ticks, quarter)
    tuplet = length.denominator // (length.denominator & -length.denominator)
    scale = Fraction(tuplet_span(tuplet), tuplet)
    for quarters, name, dots in _DOTTED_VALUES:
        fitted = quarters * scale * quarter
        if fitted <= ticks and fitted.denominator == 1:
            return int(fitted), name, dots, tuplet
    return ticks, "", 0, 1
