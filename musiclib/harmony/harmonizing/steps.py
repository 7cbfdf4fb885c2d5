"""A tune cut into steps: the stretches, mostly of one beat, that each take one chord."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from musiclib.harmony.harmonizing.phrases import phrase_ends
from musiclib.score.key import estimate_key
from musiclib.score.model import Floats, Score
from musiclib.score.notation.spelling import spellings
from musiclib.score.theory import Key, Meter

SLACK_QUARTERS = 0.02  # MIDI ticks round tuplets by up to this much
_LEAST_NOTES_FOR_A_KEY = 12


class Note(NamedTuple):
    """A note's times in quarters, its MIDI pitch, and its name in fifths above C."""

    start: float
    end: float
    pitch: int
    spelling: int


class Place(IntEnum):
    """Where a step lies in its phrase."""

    OPENING = 0  # the first of the whole tune
    START = 1
    INSIDE = 2
    APPROACH = 3  # two before the cadence
    PENULTIMATE = 4
    CADENCE = 5
    FINAL = 6


@dataclass(frozen=True, slots=True)
class Step:
    """A stretch of the tune that takes one chord.

    Attributes
    ----------
    start, end : float
        In quarter notes.
    notes : tuple of Note
        The tune's notes that sound in it; at least one.
    key : Key
    accent : int
        2 on a downbeat, 1 on a bar's other strong beats, and otherwise 0.
    place : Place
    goal : int
        The last pitch of its phrase.
    pulse : float
        The length, in quarters, of the notes into which its beat divides.
    """

    start: float
    end: float
    notes: tuple[Note, ...]
    key: Key
    accent: int
    place: Place
    goal: int
    pulse: float

    @property
    def pitch(self) -> int:
        """The pitch with which it starts."""
        return self.notes[0].pitch

    @property
    def is_held(self) -> bool:
        """Whether its first note began in an earlier step."""
        return self.notes[0].start < self.start - SLACK_QUARTERS


def cut_into_steps(tune: Score, last_notes: Sequence[int] | None = None) -> list[Step]:
    """Cut a tune into steps. A cadence is one step however long, and a beat's rest is none.

    Parameters
    ----------
    tune : Score
        One note at a time.
    last_notes : sequence of int, optional
        The index of each phrase's last note. By default they are estimated.

    Returns
    -------
    list of Step

    Examples
    --------
    >>> tune = Score.from_notes([(0, 2, 64), (2, 2, 62), (4, 4, 60)])
    >>> [step.start for step in cut_into_steps(tune)]
    [0.0, 1.0, 2.0, 3.0, 4.0]
    """
    columns = tune.onset_quarters, tune.end_quarters, tune.pitch, spellings(tune)
    notes = [Note(*row) for row in zip(*(each.tolist() for each in columns), strict=True)]
    onsets, ends = columns[:2]
    beats, accents, pulses = _beats(tune)
    keys = _local_keys(tune)
    if last_notes is None:
        last_notes = phrase_ends(tune, beats[:-1])

    def beat_at(time: float) -> int:
        return int(np.searchsorted(beats, time + SLACK_QUARTERS)) - 1

    steps: list[Step] = []
    for before, last in pairwise([-1, *last_notes]):
        phrase, key = notes[before + 1 : last + 1], keys[last]
        is_final = last == len(notes) - 1
        start = max(beats[beat_at(phrase[0].start)], steps[-1].end) if steps else phrase[0].start
        within = slice(beat_at(start) + 1, beat_at(phrase[-1].start) + 1)
        edges = [float(start), *beats[within].tolist()]
        weights = [accents[beat_at(edge)] for edge in edges]
        edges = _with_cadence(edges, weights, phrase, key if is_final else None)
        edges.append(phrase[-1].end if is_final else min(phrase[-1].end, notes[last + 1].start))

        sounding = []
        for left, right in pairwise(edges):
            first = before + 1 + np.searchsorted(ends[before + 1 : last], left + SLACK_QUARTERS)
            stop = min(int(np.searchsorted(onsets, right - SLACK_QUARTERS)), last + 1)
            if first < stop:
                sounding.append((left, right, tuple(notes[first:stop])))
        for index, (left, right, within_step) in enumerate(sounding):
            place = _place(index, len(sounding), is_opening=not steps, is_final=is_final)
            beat = beat_at(left)
            accent = accents[beat] if left < beats[beat] + SLACK_QUARTERS else 0
            pulse = pulses[beat]
            steps.append(
                Step(left, right, within_step, key, accent, place, phrase[-1].pitch, pulse)
            )
    return steps


def _beats(tune: Score) -> tuple[Floats, list[int], list[float]]:
    """The beats' edges, accents and pulses. Beats too quick for a chord each are paired."""
    bars = tune.bar_starts_quarters()
    downbeats = [run.downbeat_quarters for run in tune.bar_runs]
    runs = np.searchsorted(downbeats, bars + SLACK_QUARTERS) - 1
    last_end = bars[-1] + tune.bar_runs[runs[-1]].meter.bar_quarters
    starts, accents, pulses = [], [], []
    for (start, end), run in zip(pairwise([*bars.tolist(), last_end]), runs, strict=True):
        meter = tune.bar_runs[run].meter
        length = _beat_length(meter)
        count = max(1, int(np.ceil((end - start - SLACK_QUARTERS) / length)))
        starts += [start + length * beat for beat in range(count)]
        accents += [2] + [int(beat % 2 == 0 and beat < count - 1) for beat in range(1, count)]
        pulses += [length / (3 if meter.is_compound else 2)] * count
    return np.array([*starts, last_end]), accents, pulses


def _beat_length(meter: Meter) -> float:
    length = meter.beat_quarters
    while length < 0.75:
        length *= 2
    return length


def _local_keys(tune: Score) -> list[Key]:
    """Each note's key: the home key, except under another signature."""
    keys = [tune.key] * len(tune)
    sections = tune.signature_indices()
    home = tune.key.sharps if tune.signature_sharps is None else tune.signature_sharps
    for notes in np.split(np.arange(len(tune)), np.flatnonzero(np.diff(sections)) + 1):
        if len(tune.key_signatures) > 1 and len(notes) >= _LEAST_NOTES_FOR_A_KEY:
            sharps = tune.key_signatures[sections[notes[0]]].sharps
            if sharps != home:
                onset, duration = tune.onset_quarters[notes], tune.duration_quarters[notes]
                key = estimate_key(onset, duration, tune.pitch[notes], sharps)
                keys[notes[0] : notes[-1] + 1] = [key] * len(notes)
    return keys


def _with_cadence(
    edges: list[float], accents: list[int], phrase: list[Note], final_key: Key | None
) -> list[float]:
    """A phrase's step starts, changed so that the last step is where its cadence arrives."""
    last = phrase[-1]
    at_rest = {last.pitch % 12}
    if final_key and final_key.tonic == last.pitch % 12:
        at_rest.add((last.pitch + (4 if final_key.mode == "major" else 3)) % 12)

    def from_(time: float) -> list[Note]:
        return [note for note in phrase if note.end > time + SLACK_QUARTERS]

    # A weak ending that only repeats or arpeggiates the goal has arrived on the stronger beat.
    arrival = len(edges) - 1
    for index in range(len(edges) - 2, max(len(edges) - 5, 0), -1):
        notes = from_(edges[index])
        is_silent = notes[0].start > edges[index] + SLACK_QUARTERS
        if accents[arrival] == 2 or is_silent or any(n.pitch % 12 not in at_rest for n in notes):
            break
        if accents[index] > accents[arrival]:
            arrival = index
    edges = edges[: arrival + 1]
    if any(note.pitch % 12 not in at_rest for note in from_(edges[-1])):
        return [*edges, last.start]

    if final_key and len(edges) > 3:
        repeats = takewhile(lambda note: note.pitch == last.pitch, reversed(phrase))
        reached = min(note.start for note in repeats)
        # The goal, heard on the upbeat, is an anticipation. Any sooner, it has arrived.
        if abs(reached - edges[-2]) < SLACK_QUARTERS and not accents[len(edges) - 2]:
            return [*edges[:-2], edges[-1]]
        if edges[max(1, len(edges) - 5)] <= reached < edges[-2]:
            return [*(edge for edge in edges if edge < reached - SLACK_QUARTERS), reached]

    # The note that leads to the goal has a chord of its own, as the 2 does in 3-2-1.
    leading = [note for note in phrase if note.start < edges[-1] - SLACK_QUARTERS][-1:]
    if final_key and leading and len(edges) > 1:
        start, _, pitch, _ = leading[0]
        is_long = min(start - edges[-2], edges[-1] - start) > 0.5 - SLACK_QUARTERS
        on_beat = from_(edges[-2])[0].pitch
        dominant = {(final_key.tonic + each) % 12 for each in (7, 11, 2, 5)}
        if is_long and pitch % 12 in dominant and on_beat % 12 not in dominant:
            edges.insert(-1, start)
    return edges


def _place(index: int, count: int, *, is_opening: bool, is_final: bool) -> Place:
    if index == count - 1:
        return Place.FINAL if is_final else Place.CADENCE
    if index == 0:
        return Place.OPENING if is_opening else Place.START
    return {2: Place.PENULTIMATE, 3: Place.APPROACH}.get(count - index, Place.INSIDE)
