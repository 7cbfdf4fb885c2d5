"""Which notes go on which staff, and in which clef."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, UNSPELLED, Ints
from musiclib.score.theory import MIDDLE_C


class Clef(NamedTuple):
    """A clef as MusicXML gives it, and the pitch on its middle line."""

    sign: str
    line: int
    octave_change: int
    middle_pitch: int


TREBLE, BASS = Clef("G", 2, 0, 71), Clef("F", 4, 0, 50)
ALTO, OCTAVE_TREBLE = Clef("C", 3, 0, 60), Clef("G", 2, -1, 59)

_VIOLA_PROGRAM, _GUITAR_PROGRAMS = 41, range(24, 32)
_STAFF_SEMITONES = 12  # from the middle line to the first ledger line, and a step beyond
_CLEF_CHANGE_COST = 6  # in semitones further out, summed over the bars that it would save


@dataclass(frozen=True)
class Staff:
    """Some of a part's notes, as indices. Neighbours with one ``instrument`` share a brace."""

    name: str
    instrument: str
    program: int | None
    notes: Ints


def staves(score: Score) -> list[Staff]:
    """A staff for each part, or two for one with chords over a wide range."""
    order = np.argsort(score.part, kind="stable")
    found = []
    for notes in np.split(order, np.flatnonzero(np.diff(score.part[order])) + 1):
        part = int(score.part[notes[0]])
        name, program = score.part_names[part], score.part_programs[part]
        if hand := re.match(r"(.*?),? (staff \d+|right|left)$", name, re.I):
            found.append(Staff(name, hand[1], program, notes))
        elif _needs_two_staves(score, notes):
            is_low = score.pitch[notes] < MIDDLE_C
            found += [Staff(name, f"#{part}", program, notes[side]) for side in (~is_low, is_low)]
        else:
            found.append(Staff(name, "", program, notes))
    return found


def _needs_two_staves(score: Score, notes: Ints) -> bool:
    pitch, onset = score.pitch[notes], score.onset_quarters[notes]
    ends = onset + score.duration_quarters[notes]
    has_chords = np.any(onset[1:] < ends[:-1] - EPSILON_QUARTERS)
    if len(notes) == len(score):
        return bool(has_chords and pitch.min() < 53 < 64 < pitch.max())
    is_wide = min(np.mean(pitch < 53), np.mean(pitch > 62)) > 0.1
    return bool(has_chords and is_wide and np.all(score.spelling[notes] == UNSPELLED))


def clefs(score: Score, staff: Staff, bars: Ints) -> dict[int, Clef]:
    """The clef from each bar on in which it changes, given the bar of each of the staff's notes.

    A singer's, viola's or guitar's staff keeps one. Others change if it saves many ledger lines.
    """
    pitch, name = score.pitch[staff.notes], staff.name.lower()
    middle = np.median(pitch)
    if re.search(r"\b(viola|bratsche)\b", name) or staff.program == _VIOLA_PROGRAM:
        return {0: ALTO if 50 < middle < 72 else TREBLE if middle > MIDDLE_C else BASS}
    is_sung = score.sung[staff.notes].mean() > 0.5
    reads_octave_treble = re.search(r"\btenor|guitar", name) or staff.program in _GUITAR_PROGRAMS
    if (reads_octave_treble and 52 < middle < 66) or (is_sung and 56 < middle < 62):
        return {0: OCTAVE_TREBLE}
    choices = (TREBLE, BASS) if middle > MIDDLE_C else (BASS, TREBLE)
    if is_sung:
        return {0: choices[0]}

    used, bar_of_note = np.unique(bars, return_inverse=True)
    beyond = [np.maximum(abs(pitch - each.middle_pitch) - _STAFF_SEMITONES, 0) for each in choices]
    costs = [np.bincount(bar_of_note, each) / np.bincount(bar_of_note) for each in beyond]
    # With two clefs, the cheapest path needs only how much dearer it is to be in the second.
    handicaps, handicap = [], 0.0
    for extra in (costs[1] - costs[0] + 0.5).tolist():
        handicap = min(max(handicap, -_CLEF_CHANGE_COST), _CLEF_CHANGE_COST) + extra
        handicaps.append(handicap)
    changes, is_second = {}, handicap < 0
    for index in reversed(range(len(used) - 1)):
        was_second = handicaps[index] < (_CLEF_CHANGE_COST if is_second else -_CLEF_CHANGE_COST)
        if was_second != is_second:
            changes[int(used[index + 1])] = choices[is_second]
        is_second = was_second
    return changes | {0: choices[is_second]}
