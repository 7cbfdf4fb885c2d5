"""Choosing the melody: by what the file says, or else from the notes."""

from dataclasses import dataclass, replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.melody.learned import learned_line
from musiclib.score.melody.lines import is_single_line, top_notes
from musiclib.score.melody.network import shipped_weights
from musiclib.score.melody.stated import stated_line
from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Ints

_LEAST_MODEL_NOTES = 24


@dataclass(frozen=True, eq=False)
class MelodyChoice:
    """A melody, where it lies in its score, and how it was chosen.

    Attributes
    ----------
    score : Score
        The line, one note at a time, in one part. Each note keeps its onset, and ends no later
        than the next begins.
    notes : ndarray of int, shape (len(score),)
        Each note's index in the source score, ascending.
    reason : str
        One sentence of plain text. It may quote the file's part names, so escape it for display.
    """

    score: Score
    notes: Ints
    reason: str


def melody(score: Score, *, part: int | None = None) -> Score:
    """The line that a listener would sing.

    Parameters
    ----------
    score : Score
    part : int, optional
        An index into ``score.part_names``, to take that part's top line instead.

    Returns
    -------
    Score
        One note at a time, at the source's own onsets. ``without_long_rests`` closes up an
        introduction, and ``find_melody`` also says how the line was chosen.

    Examples
    --------
    >>> song = Score.from_notes([(0, 2, 60), (0, 2, 76), (2, 2, 62), (2, 2, 77)])
    >>> song = replace(song, part=np.array([0, 1, 0, 1]), part_names=("Voice", "Flute"))
    >>> melody(song).pitch.tolist(), melody(song, part=1).pitch.tolist()
    ([60, 62], [76, 77])
    """
    return (find_melody(score) if part is None else find_top_line(score, part=part)).score


def find_melody(score: Score) -> MelodyChoice:
    """The line that a listener would sing, with its place in the score and the reason for it.

    Parameters
    ----------
    score : Score

    Returns
    -------
    MelodyChoice

    Examples
    --------
    >>> find_melody(Score.from_notes([(0, 1, 60), (1, 1, 62)])).reason
    'The piece is already a single line.'
    """
    if _is_one_line(score):
        return _choice(score, np.arange(len(score)), "The piece is already a single line.")
    if stated := stated_line(score):
        reason = f"The melody is {_parts(score, stated.notes)}, because {stated.evidence}."
        return _choice(score, stated.notes, reason)
    top = top_notes(score, everything := np.arange(len(score)))
    if is_single_line(top, everything):
        return _choice(score, top, "The piece is nearly a single line, so this is its top line.")
    if len(score) < _LEAST_MODEL_NOTES:
        return _choice(score, top, "The piece is very short, so this is its top line.")
    learned = learned_line(score, shipped_weights())
    line = "the line most like a singer’s" if learned.is_song else "the leading line"
    source = f", from {_parts(score, learned.notes)}" if len(score.part_names) > 1 else ""
    reason = f"The file marks no melody, so a trained model picked {line}{source}."
    return _choice(score, learned.notes, reason)


def top_line(score: Score) -> Score:
    """The highest note at each moment, whichever part plays it.

    Parameters
    ----------
    score : Score

    Returns
    -------
    Score
        One note at a time. A held note gives way only to a note at least as high.

    Examples
    --------
    >>> top_line(Score.from_notes([(0, 2, 72), (1, 1, 60), (2, 1, 62)])).pitch.tolist()
    [72, 62]
    """
    return find_top_line(score).score


def find_top_line(score: Score, *, part: int | None = None) -> MelodyChoice:
    """The top line of a score or of one part, in the form that ``find_melody`` returns.

    Parameters
    ----------
    score : Score
    part : int, optional
        An index into ``score.part_names``.

    Returns
    -------
    MelodyChoice

    Examples
    --------
    >>> find_top_line(Score.from_notes([(0, 1, 60), (0, 1, 64)])).notes.tolist()
    [1]
    """
    if part is None:
        notes = top_notes(score, np.arange(len(score)))
        return _choice(score, notes, "This is the top line: the highest note at each moment.")
    if part not in score.part:
        raise MusiclibError(f"There is no such part; this score has {len(score.part_names)}.")
    notes = top_notes(score, np.flatnonzero(score.part == part))
    return _choice(score, notes, f"This is the top line of {_parts(score, notes)}.")


def _is_one_line(score: Score) -> bool:
    """Whether no notes start together, and each gives way before the next is half over."""
    onset = score.onset_quarters
    halfway = onset + score.duration_quarters / 2
    apart = np.diff(onset) > EPSILON_QUARTERS
    return bool(np.all(apart & (score.end_quarters[:-1] < halfway[1:])))


def _choice(score: Score, notes: Ints, reason: str) -> MelodyChoice:
    line = score.select(notes)
    room = np.diff(line.onset_quarters, append=np.inf)
    cut = room < line.duration_quarters - EPSILON_QUARTERS
    line = replace(
        line,
        duration_quarters=np.where(cut, room, line.duration_quarters),
        part=np.zeros_like(line.part),
        part_names=("Melody",),
        part_programs=(score.part_programs[np.bincount(line.part, minlength=1).argmax()],),
    )
    return MelodyChoice(line, notes, reason)


def _parts(score: Score, notes: Ints) -> str:
    """The parts that hold these notes, as a phrase that names the main one."""
    counts = np.bincount(score.part[notes])
    main = f"the part “{score.part_names[counts.argmax()]}”"
    others = int(np.count_nonzero(counts)) - 1
    return f"{main} (with passages from {others} more)" if others else main
