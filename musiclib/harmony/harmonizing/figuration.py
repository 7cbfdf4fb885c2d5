"""Passing notes and suspensions, added to the lower voices where they make no fault."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from musiclib.harmony.harmonizing.steps import SLACK_QUARTERS, Note, Place, Step
from musiclib.harmony.harmonizing.voicing import Voicing

_PASSING_CHANCE = (0.8, 0.8, 0.95)  # for the alto, tenor and bass
_SUSPENSION_CHANCE = 0.6
_SHORTEST_QUARTERS = 0.5

Cell = list[Note]  # what one voice sings in one step


def figured_voices(
    steps: Sequence[Step], voicings: Sequence[Voicing], random: np.random.Generator
) -> list[list[Note]]:
    """The alto, tenor and bass, each as its notes in order."""
    cells = [
        [[Note(step.start, step.end, *note)] for note in zip(*voicing[1:], strict=True)]
        for step, voicing in zip(steps, voicings, strict=True)
    ]
    for index, (step, following) in enumerate(pairwise(steps)):
        draws = random.random(4)
        is_divisible = step.end - step.start > 2 * step.pulse - SLACK_QUARTERS
        is_joined = following.start < step.end + SLACK_QUARTERS and step.place < Place.CADENCE
        if not (is_divisible and is_joined and step.pulse >= _SHORTEST_QUARTERS):
            continue
        for voice in (2, 1, 0):
            [plain], [goal] = cells[index][voice], cells[index + 1][voice]
            figure = None
            if index and voice < 2 and following.place >= Place.CADENCE:
                prepared = cells[index - 1][voice][-1]
                if draws[3] < _SUSPENSION_CHANCE:
                    figure = _suspension(step, voicings[index], prepared, plain)
            if not figure and draws[voice] < _PASSING_CHANCE[voice]:
                nearby = steps[max(0, index - 8) : index + 8]
                figure = _passing(step, nearby, voicings[index : index + 2], plain, goal)
            if figure:
                window = slice(max(0, index - 1), index + 2)
                faults = _faults(steps[window], cells[window])
                cells[index][voice] = figure
                if _faults(steps[window], cells[window]) > faults:
                    cells[index][voice] = [plain]
    return [_tied(steps, cells, voice) for voice in range(3)]


def _suspension(step: Step, voicing: Voicing, prepared: Note, plain: Note) -> Cell | None:
    """A fourth above the bass, held over from the step before, that falls to the third."""
    is_third = plain.spelling == voicing.spellings[2] + 4 and not voicing.chord.inversion
    is_prepared = (
        prepared.spelling == voicing.spellings[2] - 1 and prepared.pitch == plain.pitch + 1
    )
    is_doubled = any(note.spelling == plain.spelling for note in step.notes)
    if not (is_third and is_prepared) or is_doubled or prepared.end < step.start - SLACK_QUARTERS:
        return None
    turn = step.end - step.pulse
    return [prepared._replace(start=step.start, end=turn), plain._replace(start=turn)]


def _passing(
    step: Step, nearby: Sequence[Step], voicings: Sequence[Voicing], plain: Note, goal: Note
) -> Cell | None:
    """The note of the local scale that fills a third."""
    rise = goal.pitch - plain.pitch
    if abs(rise) not in (3, 4) or abs(goal.spelling - plain.spelling) not in (3, 4):
        return None
    # Later entries overrule: the signature, the tune's own notes, and then the two chords.
    scale = [*range(step.key.sharps - 1, step.key.sharps + 6)]
    scale += [note.spelling for each in (*nearby, step) for note in each.notes]
    scale += [each for voicing in voicings[::-1] for each in voicing.chord.spelled(step.key)]
    letter = (plain.spelling + 2 * np.sign(rise)) % 7
    spelling = next(each for each in reversed(scale) if each % 7 == letter)
    if abs(rise) == 4:  # only a whole tone divides a major third
        spelling = plain.spelling + rise // 2
    pitch = plain.pitch + (7 * spelling - plain.pitch + 6) % 12 - 6
    if not min(plain.pitch, goal.pitch) < pitch < max(plain.pitch, goal.pitch):
        return None
    if any(abs(note.spelling - spelling) == 7 for note in step.notes):
        return None
    turn = step.end - step.pulse
    return [plain._replace(end=turn), Note(turn, step.end, pitch, spelling)]


def _faults(steps: Sequence[Step], cells: Sequence[list[Cell]]) -> int:
    """Count parallel fifths and octaves, crossings, and dissonances that are struck together."""
    lines = [[note for step in steps for note in step.notes]]
    lines += [[note for cell in cells for note in cell[voice]] for voice in range(3)]
    times = sorted({max(note.start, steps[0].start) for line in lines for note in line})
    chords = [
        [
            next((n for n in line[::-1] if n.start < time + SLACK_QUARTERS), line[0])
            for line in lines
        ]
        for time in times
    ]
    faults = 0
    for upper, lower in combinations(range(4), 2):
        pairs = sorted({(chord[upper], chord[lower]) for chord in chords})
        for (high, low), (next_high, next_low) in pairwise(pairs):
            was, now = high.pitch - low.pitch, next_high.pitch - next_low.pitch
            both_move = high.pitch != next_high.pitch and low.pitch != next_low.pitch
            faults += both_move and abs(was) % 12 == abs(now) % 12 in (0, 7)
            faults += both_move and abs(now) % 12 in (1, 2, 10, 11)
            faults += now < 0 <= was
    return faults


def _tied(steps: Sequence[Step], cells: Sequence[list[Cell]], voice: int) -> list[Note]:
    """One voice's notes. A repeated pitch is tied under a held tune, and into a suspension."""
    line: list[Note] = []
    for step, cell in zip(steps, cells, strict=True):
        first, *rest = cell[voice]
        is_suspended = bool(rest) and (first.pitch - cell[2][0].pitch) % 12 == 5 and voice < 2
        last = line[-1] if line else None
        repeats = last and last.pitch == first.pitch and last.end > first.start - SLACK_QUARTERS
        if repeats and (step.is_held or is_suspended):
            first = line.pop()._replace(end=first.end)
        line += [first, *rest]
    return line
