"""Choosing the melody: by what the file says, or else from the notes."""

from dataclasses import dataclass, replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.melody.lines import top_notes
from musiclib.score.melody.stated import named_melody
from musiclib.score.model import EPSILON_QUARTERS, Ints, Score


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
    if np.all(score.end_quarters[:-1] < score.onset_quarters[1:] + EPSILON_QUARTERS):
        return _choice(score, np.arange(len(score)), "The piece is already a single line.")
    if (notes := named_melody(score)) is not None:
        return _choice(score, notes, f"The melody is {_parts(score, notes)}, going by the name.")
    return find_top_line(score)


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


def _choice(score: Score, notes: Ints, reason: str) -> MelodyChoice:
    line = score.select(notes)
    room = np.diff(line.onset_quarters, append=np.inf)
    cut = room < line.duration_quarters - EPSILON_QUARTERS
    line = replace(
        line,
        duration_quarters=np.where(cut, room, line.duration_quarters),
        part=np.zeros_like(line.part),
        part_names=("Melody",),
    )
    return MelodyChoice(line, notes, reason)


def _parts(score: Score, notes: Ints) -> str:
    """The parts that hold these notes, as a phrase that names the main one."""
    counts = np.bincount(score.part[notes])
    main = f"the part “{score.part_names[counts.argmax()]}”"
    others = int(np.count_nonzero(counts)) - 1
    return f"{main} and {others} other{'s' * (others > 1)}" if others else main
