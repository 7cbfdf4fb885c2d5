"""The pieces that a model learns from or is tested on."""

import os
from collections.abc import Iterable

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.score.model import Score

Music = Score | StrPath | Iterable[Score | StrPath]


def as_pieces(music: Music, *, part: int | None = None) -> list[Score]:
    """The pieces in some scores, files and folders, or in just one, that have notes in ``part``."""
    scores: list[Score] = []
    for item in [music] if isinstance(music, Score | str | os.PathLike) else music:
        if isinstance(item, Score):
            scores.append(item)
        else:
            from musiclib.score.io.batch import read_scores

            scores += read_scores([item])
    pieces = [each for each in scores if len(each) and (part is None or part in each.part)]
    if scores and not pieces and part is not None:
        most = max(len(each.part_names) for each in scores)
        raise MusiclibError(f"No piece has notes in that part; the most parts in any is {most}.")
    return pieces
