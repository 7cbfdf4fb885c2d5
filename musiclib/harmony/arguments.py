"""The forms in which the harmony functions take their scores and modes."""

from collections.abc import Iterable

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.score.model import Score
from musiclib.score.theory import Mode

ScoreLike = Score | StrPath

MODES: tuple[Mode, ...] = ("major", "minor")


def as_score(score: ScoreLike) -> Score:
    """Return a score as it is, or read it from its file.

    Parameters
    ----------
    score : Score or path

    Returns
    -------
    Score
    """
    if isinstance(score, Score):
        return score
    from musiclib.score.io.read import read_score

    return read_score(score)


def as_scores(scores: ScoreLike | Iterable[ScoreLike]) -> list[Score]:
    """Gather scores, reading any that are given as files, folders or saved styles.

    Parameters
    ----------
    scores : Score, path, or an iterable of these

    Returns
    -------
    list of Score
        In the order given.
    """
    from musiclib.score.io.pieces import read_named

    return [score for _, score in read_named(scores)]


def check_mode(mode: str) -> None:
    """Refuse a mode that the experiments do not cover.

    Parameters
    ----------
    mode : str
        Must be ``"major"`` or ``"minor"``.
    """
    if mode not in MODES:
        raise MusiclibError(f"“{mode}” is not a mode that is tested; choose major or minor.")
