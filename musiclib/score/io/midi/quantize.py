"""Giving MIDI notes the times that a musician would have written. Times are in quarters.

A grid is named by its steps in a quarter: 4 holds sixteenths, and 3 triplet eighths. Onsets and
ends are judged apart, since many files have onsets on a grid and lengths as they were played.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Bools, Floats, Ints

SIXTEENTH = 0.25

_GRIDS = (1, 2, 4, 3, 8, 6, 16, 12, 5, 7, 9, 24, 32, 10, 14, 48)  # simplest first
_COMMON, _PLAIN, _ANY = 4, 6, len(_GRIDS)  # how many of those grids each word covers
# The timing error, a note, that a finer grid must save before a played beat is put on it.
_GRID_COST = {1: 0.0, 2: 0.005, 4: 0.02, 3: 0.025, 6: 0.05, 8: 0.055, 12: 0.09, 16: 0.095, 24: 0.11}
_MERGE_COST = 0.25  # of putting two successive notes on one step
_SEQUENCED_SHARE = 0.7
_EARLY = 0.1  # a note this far ahead of a beat belongs to that beat
_ROLL_STEP, _LONGEST_ROLL = 0.13, 0.45  # between the notes of a spread chord, and over them all
_FEW_TICKS = 0.015
_SHORTEST_PLAYED_REST = 0.5
_VOICE_SEMITONES = 9  # a note this near may continue another's line
_NOTES_AHEAD = 6


def quantize(score: Score, ticks_per_quarter: int, *, from_notation: bool = False) -> Score:
    """The score with written times for played ones. Times that are already written stay.

    ``from_notation`` says that the file was made from written notes, so even its shortest rests
    are meant, and only the rounding to whole ticks is undone.
    """
    by_part = np.argsort(score.part, kind="stable")
    columns = {name: column[by_part] for name, column in score.columns().items()}
    part, pitch, played = columns["part"], columns["pitch"], columns["onset_quarters"]
    released = played + columns["duration_quarters"]
    onset, onset_rank = _nearest_written(played, ticks_per_quarter)
    end, end_rank = _nearest_written(released, ticks_per_quarter)
    is_exact = np.mean((onset_rank < _ANY) & (end_rank < _ANY)) >= 0.99
    # Parts laid end to end, so that one search finds a note's successors in its own part.
    origin = part * np.ceil(released.max() + 16)
    if from_notation or (is_exact and _sliver_share(onset, end) < 0.01):
        end = np.where(end > onset, end, onset + 1 / 8)
    else:
        onset = _written_onsets(onset, onset_rank, released, origin)
        lines = _Lines(origin, onset, pitch)
        end = _written_ends(lines, released + np.maximum(onset - played, 0), part, score)
    columns |= {"onset_quarters": onset, "duration_quarters": end - onset}
    return replace(score, **columns)  # type: ignore[arg-type]


def _nearest_written(times: Floats, ticks_per_quarter: int) -> tuple[Floats, Ints]:
    """Times freed of rounding, and the rank of each one's simplest grid (``_ANY`` if none)."""
    quarters, tick = np.divmod(np.rint(times * ticks_per_quarter).astype(int), ticks_per_quarter)
    positions, ranks = _tick_table(ticks_per_quarter)
    return quarters + positions[tick], ranks[tick]


@lru_cache(maxsize=16)
def _tick_table(ticks_per_quarter: int) -> tuple[Floats, Ints]:
    times = np.arange(ticks_per_quarter) / ticks_per_quarter
    positions, ranks = times.copy(), np.full(len(times), _ANY)
    for rank, steps in reversed(list(enumerate(_GRIDS))):
        nearest = _rounded(times, steps)
        fits = np.abs(nearest - times) <= min(1.01 / ticks_per_quarter, 0.004)
        positions[fits], ranks[fits] = nearest[fits], rank
    return positions, ranks


def _rounded(times: Floats, steps: int | Ints) -> Floats:
    return np.rint(times * steps) / steps


def _written_onsets(onset: Floats, rank: Ints, released: Floats, origin: Floats) -> Floats:
    """Give each beat of each part the grid that explains its onsets most simply."""
    if np.all(rank < _COMMON):
        return onset
    is_sequenced = bool(np.mean(rank < _PLAIN) >= _SEQUENCED_SHARE)
    onset, rank = _with_rolls_closed(onset, rank, released, origin, is_sequenced)
    beat = np.cumsum(np.diff(np.floor(origin + onset + _EARLY), prepend=-1) != 0) - 1
    is_new = np.diff(origin + onset, prepend=-1) > EPSILON_QUARTERS
    loose = np.ones(len(onset), bool)
    if is_sequenced:
        # An exact run of many notes, such as a septuplet, is as it was written.
        finest = np.maximum.reduceat(rank, np.flatnonzero(np.diff(beat, prepend=-1)))
        is_run = 2 * np.bincount(beat, is_new) >= np.array([*_GRIDS, np.inf])[finest]
        loose = ~((finest < _PLAIN) | is_run)[beat]
    times, beat, is_new = onset[loose], beat[loose], is_new[loose]
    if not len(times):
        return onset
    fixed = (rank[loose] < _COMMON) & is_sequenced
    beat = np.cumsum(np.diff(beat, prepend=beat[0]) != 0)
    grids, costs = np.array(list(_GRID_COST)), []
    for steps, cost in _GRID_COST.items():
        moved = _rounded(times, steps)
        merged = is_new & (np.diff(origin[loose] + moved, prepend=-1) == 0)
        costs.append(np.bincount(beat, is_new * (abs(moved - times) + cost) + _MERGE_COST * merged))
    onset = onset.copy()
    onset[loose] = np.where(fixed, times, _rounded(times, grids[np.argmin(costs, axis=0)][beat]))
    return onset


def _with_rolls_closed(
    onset: Floats, rank: Ints, released: Floats, origin: Floats, is_sequenced: bool
) -> tuple[Floats, Ints]:
    """The notes of each spread chord at one time: that of the one nearest to a plain step."""
    step = np.diff(origin + onset, prepend=-1)
    still_held = np.roll(released, 1) - onset > 1.5 * step
    both_written = is_sequenced & (rank < _COMMON) & (np.roll(rank, 1) < _COMMON)
    is_spread = (step < _ROLL_STEP) & still_held & ~both_written
    starts = ~(is_spread | (step < EPSILON_QUARTERS))
    chord, first = np.cumsum(starts) - 1, np.flatnonzero(starts)
    distance = abs(onset - _rounded(onset, 4)) + abs(onset - _rounded(onset, 2)) / 2
    if is_sequenced:
        distance = np.where(rank < _COMMON, rank - _COMMON, distance)
    nearest = np.flatnonzero(distance == np.minimum.reduceat(distance, first)[chord])
    anchor = nearest[np.searchsorted(nearest, first)]
    is_roll = np.maximum.reduceat(onset, first) - onset[first] <= _LONGEST_ROLL
    source = np.where(is_roll[chord], anchor[chord], np.arange(len(onset)))
    return onset[source], rank[source]


class _Lines:
    """Finds the notes that follow each note in its part."""

    def __init__(self, origin: Floats, onset: Floats, pitch: Ints) -> None:
        self.origin, self.onset, self.pitch = origin, onset, pitch
        order = np.argsort(origin + onset, kind="stable")
        self._places = np.append((origin + onset)[order], [np.inf] * _NOTES_AHEAD)
        self._onsets = np.append(onset[order], [np.inf] * _NOTES_AHEAD)
        self._origins = np.append(origin[order], [-1] * _NOTES_AHEAD)
        self._pitches = np.append(pitch[order], [0] * _NOTES_AHEAD)

    def next_onset(self, times: Floats, *, in_voice: bool = False) -> Floats:
        """For each note, the first later onset from a time on; ``in_voice``, at a near pitch."""
        earliest = np.maximum(times - EPSILON_QUARTERS, self.onset + EPSILON_QUARTERS)
        index = np.searchsorted(self._places, self.origin + earliest)
        if in_voice:
            far = np.flatnonzero(abs(self._pitches[index] - self.pitch) > _VOICE_SEMITONES)
            for _ in range(_NOTES_AHEAD - 1):
                index[far] += 1
                far = far[abs(self._pitches[index[far]] - self.pitch[far]) > _VOICE_SEMITONES]
            index[far] = -1
        found = self._origins[index] == self.origin
        return np.where(found, self._onsets[index], np.inf)


def _sliver_share(onset: Floats, end: Floats) -> float:
    """The share of notes after which nothing starts until a rest shorter than a sixteenth ends."""
    onsets = np.append(np.unique(onset), np.inf)
    return float(np.mean(_is_sliver(onsets[np.searchsorted(onsets, end - EPSILON_QUARTERS)] - end)))


def _is_tuplet(times: Floats) -> Bools:
    return abs(_rounded(times, 16) - times) > EPSILON_QUARTERS


def _is_sliver(rest: Floats) -> Bools:
    return (rest > EPSILON_QUARTERS) & (rest < SIXTEENTH - EPSILON_QUARTERS)


def _written_ends(lines: _Lines, released: Floats, part: Ints, score: Score) -> Floats:
    """Ends as a sequencer's user entered them, or else as a player meant them."""
    end, is_written = _sequenced_ends(lines, released, part)
    # A note that sounds alone leads to the very next one, however far that leaps.
    held_until = np.append(0, np.maximum.accumulate(lines.origin + released)[:-1]) - lines.origin
    in_chord = np.diff(lines.origin + lines.onset, append=np.inf) < EPSILON_QUARTERS
    is_accompanied = in_chord | (held_until > (lines.onset + released) / 2)
    if not is_written.all():
        end = np.where(is_written, end, _played_ends(lines, released, is_accompanied, score))
    # A line may pass between the hands, so an end between sixteenths also looks to other parts.
    sixteenth = np.ceil(end * 4 - EPSILON_QUARTERS) / 4
    is_handed_on = np.isin(sixteenth, lines.onset) & ~np.isin(end, lines.onset)
    end = np.where(is_handed_on, sixteenth, end)
    following = lines.next_onset(end)
    end = np.where(_is_sliver(following - end), following, end)
    following = lines.next_onset(end, in_voice=True)
    return np.where(_is_sliver(following - end) & is_accompanied, following, end)


def _sequenced_ends(lines: _Lines, released: Floats, part: Ints) -> tuple[Floats, Bools]:
    """Ends without the few ticks, or the steady share, that a sequencer takes off each note."""
    length = released - lines.onset
    following = lines.next_onset(released)
    percent = np.rint(100 * length / (following - lines.onset)).astype(int)
    counts = np.bincount(percent.clip(0, 100), minlength=101)
    gate = 50 + int(counts[50:99].argmax())
    gates = (100, gate) if counts[gate - 1 : gate + 2].sum() > 0.3 * len(length) else (100,)
    end, is_written = released, np.zeros(len(length), bool)
    # A note cut to two thirds of a beat is detached, unless triplets stand around it.
    among_triplets = _is_tuplet(lines.onset) | _is_tuplet(np.minimum(following, 2**30))
    for each in gates:
        meant = lines.onset + length * 100 / each
        slack = _FEW_TICKS + 0.01 * length * (each < 100)
        third = np.where(among_triplets, _rounded(meant, 3), np.inf)
        for point in (lines.next_onset(meant - slack), third, _rounded(meant, 4)):
            fits = (abs(point - meant) <= slack) & (point > lines.onset + EPSILON_QUARTERS)
            end, is_written = np.where(fits, point, end), is_written | fits
    shares = np.bincount(part, is_written) / np.bincount(part).clip(1)
    return end, is_written & (shares[part] > 0.55 + 0.2 * (len(gates) - 1))


def _played_ends(lines: _Lines, released: Floats, is_accompanied: Bools, score: Score) -> Floats:
    """A note lasts until the next in its line, unless at least an eighth's silence comes first.

    Before a real rest, it is filled out to an eighth, or to the beat if it is a long one.
    """
    onset, length = lines.onset, released - lines.onset
    earliest = released - np.minimum(0.35 * length, 0.3)  # legato fingers overlap by this much
    latest = released + np.clip(length / 3, _SHORTEST_PLAYED_REST - 0.02, 0.75)

    from_time = np.maximum(released - np.minimum(0.2 * length, 0.15), onset + 0.01)
    steps = np.where(_is_tuplet(onset), 3, 2)
    end = np.ceil(from_time * steps) / steps
    beats = np.append(score.beat_starts_quarters(), np.ceil(released.max()))
    beat = beats[np.searchsorted(beats, from_time).clip(max=len(beats) - 1)]
    end = np.where(
        (beat >= from_time) & (beat - released < np.minimum(length / 2, 0.75)), beat, end
    )

    following = lines.next_onset(earliest)
    end = np.where(following <= np.maximum(latest, end + SIXTEENTH), following, end)
    in_voice = lines.next_onset(earliest, in_voice=True)
    end = np.where((in_voice <= latest) & is_accompanied, in_voice, end)
    # A note held under others ends where one of them starts, and on a beat if that is near.
    is_held_under = lines.next_onset(onset) < earliest
    on_beat = is_held_under & (abs(beat - released) < np.minimum(0.35 * length, 0.6))
    return np.where(on_beat, beat, end)
