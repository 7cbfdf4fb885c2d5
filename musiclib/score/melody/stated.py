"""The melody where the file says which it is: by words, by a part's name or by its instrument."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from musiclib.score.melody.lines import is_single_line, notes_by_part, top_notes, with_rests_filled
from musiclib.score.melody.names import Role, role_in_name
from musiclib.score.model import Score
from musiclib.score.notes import Ints

_VOICE_PROGRAMS = range(52, 55)  # General MIDI's choir and voices, counted from 0
_BACKING_PROGRAMS = (*range(32, 40), 47, *range(115, 128))  # basses, drums and sound effects
# With words under less of a part's bars, or of a staff of chords, they are remarks: "cre-scen-do".
_LEAST_SUNG_BARS, _LEAST_SUNG_CHORDS = 0.5, 0.6
_LEAST_SHARE = 0.05  # of a piece's onsets; a smaller part is an effect, whatever it is called


@dataclass(frozen=True, eq=False)
class StatedLine:
    """The indices of a melody's notes, and a clause that says what in the file points to them."""

    notes: Ints
    evidence: str


def part_roles(score: Score) -> list[Role]:
    """Each part's role, by its name or else by its instrument."""
    named = map(role_in_name, score.part_names)
    return [
        Role.ACCOMPANIMENT if role == Role.UNKNOWN and program in _BACKING_PROGRAMS else role
        for role, program in zip(named, score.part_programs, strict=True)
    ]


def stated_line(score: Score) -> StatedLine | None:
    """The line that the file points to, if it does."""
    parts, roles = notes_by_part(score), part_roles(score)
    least = _LEAST_SHARE * len(np.unique(score.onset_quarters.round(6)))
    for find, evidence in (
        (_lines_with_words, "it is sung to words"),
        (_named_lines, "its name says so"),
        (_lines_of_voice_instruments, "its instrument is a voice"),
        (_only_line_in_front, "the other parts are marked as accompaniment"),
    ):
        lines = find(score, parts, roles)
        if lines and len(notes := _joined(score, lines, roles)) >= least:
            return StatedLine(notes, evidence)
    return None


def _share(some: NDArray, whole: NDArray) -> float:
    """The share of the distinct values in ``whole`` that ``some`` holds."""
    return len(np.unique(some)) / len(np.unique(whole))


def _lines_with_words(score: Score, parts: dict[int, Ints], roles: list[Role]) -> dict[int, Ints]:
    if not score.sung.any():
        return {}
    onsets = score.onset_quarters.round(6)
    bars = np.searchsorted(score.bar_starts_quarters().round(6), onsets, side="right")
    lines = {}
    for part, notes in parts.items():
        sung = notes[score.sung[notes]]
        if _share(bars[sung], bars[notes]) < _LEAST_SUNG_BARS:
            continue
        if is_single_line(top := top_notes(score, notes), notes):
            lines[part] = top
        elif len(parts) == 1 or _share(onsets[sung], onsets[notes]) >= _LEAST_SUNG_CHORDS:
            lines[part] = top_notes(score, notes[np.isin(onsets[notes], onsets[sung])])
    # A choir's words are often printed once, under an inner voice.
    leaders = {part for part in parts if roles[part] in (Role.MELODY, Role.SOPRANO)}
    if leaders and all(roles[part] > Role.SOPRANO for part in lines):
        return {}
    return lines


def _named_lines(score: Score, parts: dict[int, Ints], roles: list[Role]) -> dict[int, Ints]:
    present = {roles[part] for part in parts}
    if present in ({Role.MELODY}, {Role.SOLO_VOICE}):  # a name that all share singles out none
        return {}
    last = Role.SOLO_VOICE if Role.MELODY in present else Role.LOWER_VOICE
    return {part: top_notes(score, notes) for part, notes in parts.items() if roles[part] <= last}


def _lines_of_voice_instruments(
    score: Score, parts: dict[int, Ints], roles: list[Role]
) -> dict[int, Ints]:
    """Sequencers also use these sounds for backing, which has chords or long notes."""
    return {
        part: top
        for part, notes in parts.items()
        if score.part_programs[part] in _VOICE_PROGRAMS
        and roles[part] != Role.ACCOMPANIMENT
        and np.median(score.duration_quarters[notes]) <= 1
        and is_single_line(top := top_notes(score, notes), notes)
    }


def _only_line_in_front(score: Score, parts: dict[int, Ints], roles: list[Role]) -> dict[int, Ints]:
    in_front = [part for part in parts if roles[part] != Role.ACCOMPANIMENT]
    if len(in_front) != 1 or len(parts) == 1:
        return {}
    top = top_notes(score, notes := parts[in_front[0]])
    return {in_front[0]: top} if is_single_line(top, notes) else {}


def _joined(score: Score, lines: dict[int, Ints], roles: list[Role]) -> Ints:
    """The leading part's line, with the others heard in turn during its long rests."""
    places = {part: place for place, part in enumerate(lines)}

    def precedence(part: int) -> tuple[bool, Role, float]:
        # The higher part leads, but each place down the score counts as a semitone lower.
        height = float(score.pitch[lines[part]].mean()) - places[part]
        return roles[part] == Role.ACCOMPANIMENT, min(roles[part], Role.SOPRANO), -height

    in_order = [lines[part] for part in sorted(lines, key=precedence)]
    return reduce(partial(with_rests_filled, score), in_order)
