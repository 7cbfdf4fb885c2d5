"""A tune typed as note names."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from musiclib.errors import MusiclibError
from musiclib.score.model import Score
from musiclib.score.theory import LETTER_SEMITONES, Meter

_NOTE = re.compile(
    r"(?:(?P<letter>[A-G])(?P<accidental>[#♯]{1,2}|[b♭]{1,2}|)(?P<octave>\d)?|R|REST)"
    r"(?::(?P<length>\d{1,3}/[1-9]\d?|\d{0,3}\.?\d{1,4}))?",
    re.IGNORECASE | re.ASCII,
)
_NEAR_FIRST_NOTE = 65  # so that a first note with no octave lies from C4 to B4


@dataclass(frozen=True, eq=False, repr=False)
class TypedNotes(Score):
    """A score that was typed. Unlike a file, it may end on a rest and need state no meter."""

    final_rest_quarters: float = 0.0
    states_meter: bool = False


def parse_notes(text: str, *, meter: Meter | str | None = None) -> TypedNotes:
    """Read a tune from text such as ``C4 E G:2 r:1/2 F#4:0.5``.

    Parameters
    ----------
    text : str
        A note with no octave is the nearest to the note before. The length after a colon is in
        quarter notes, and 1 if left out. ``r`` is a rest. Commas and barlines count as spaces.
    meter : Meter or str, optional
        Without one, the score is barred in 4/4, and as an opening it leaves the meter open.

    Returns
    -------
    Score

    Examples
    --------
    >>> parse_notes("G4 C:2 | r Bb3:1/2").notes()
    [(0.0, 1.0, 67), (1.0, 2.0, 72), (4.0, 0.5, 58)]
    """
    notes = []
    time, end, pitch = Fraction(0), Fraction(0), _NEAR_FIRST_NOTE
    for word in re.findall(r"[^\s,;|]+", text):
        note = _NOTE.fullmatch(word)
        if not note or not (length := Fraction(note["length"] or 1)):
            raise MusiclibError(f"“{word[:20]}” is not a note; write notes like C4 E G:2 F#:1/2 r.")
        if note["letter"]:
            sign = 1 if note["accidental"].startswith(("#", "♯")) else -1
            step = LETTER_SEMITONES[note["letter"].upper()] + sign * len(note["accidental"])
            nearest = pitch + (step - pitch + 5) % 12 - 5
            pitch = 12 * (int(note["octave"]) + 1) + step if note["octave"] else nearest
            if not 0 <= pitch <= 127:
                raise MusiclibError(f"“{word}” is too high or too low to play.")
            notes.append((float(time), float(length), pitch))
            end = time + length
        time += length
    if not notes:
        raise MusiclibError("There are no notes to continue; write some like C4 E G:2.")
    score = TypedNotes.from_notes(notes, title="Typed notes", meter=meter or Meter())
    return replace(score, final_rest_quarters=float(time - end), states_meter=meter is not None)
