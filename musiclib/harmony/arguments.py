"""The forms in which the harmony functions take their scores and modes."""

import os
from collections.abc import Iterable
from itertools import groupby
from typing import Any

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
    """Gather scores, reading any that are given as files or folders.

    Parameters
    ----------
    scores : Score, path, or an iterable of these

    Returns
    -------
    list of Score
        In the order given.
    """
    from musiclib.score.io.batch import read_scores

    given = [scores] if isinstance(scores, Score | str | os.PathLike) else scores
    gathered: list[Score] = []
    runs: Iterable[tuple[bool, Any]] = groupby(given, lambda each: isinstance(each, Score))
    for are_scores, run in runs:  # files that come together are read in parallel
        gathered += run if are_scores else read_scores(list(run))
    return gathered


def check_mode(mode: str) -> None:
    """Refuse a mode that the experiments do not cover.

    Parameters
    ----------
    mode : str
        Must be ``"major"`` or ``"minor"``.
    """
    if mode not in MODES:
        raise MusiclibError(f"“{mode}” is not a mode that is tested; choose major or minor.")
