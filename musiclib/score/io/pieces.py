"""Gathering pieces from scores, files, folders and saved styles."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.score.io.batch import FileResult, named_readable, read_files
from musiclib.score.io.read import OnError
from musiclib.score.io.style_file import is_style_name, read_style
from musiclib.score.model import Score

Music = Score | StrPath | Iterable[Score | StrPath]


def as_items(music: Music) -> list[Score | StrPath]:
    """One score or path, or many, as a list."""
    return [music] if isinstance(music, Score | str | os.PathLike) else list(music)


def read_named(
    music: Music, *, progress: bool = False, on_error: OnError | None = None
) -> Iterator[tuple[str, Score]]:
    """Each piece in some scores, files, folders and saved styles, or in just one.

    They keep their order, and each comes after the name of its file. ``progress`` and
    ``on_error`` are as for ``read_scores``.
    """
    return named_readable(_sources(music, progress), on_error)


def _sources(music: Music, progress: bool) -> Iterator[FileResult]:
    runs: Iterable[tuple[str, Any]] = groupby(as_items(music), _kind)
    for kind, run in runs:
        if kind == "score":
            yield "", list(run)
        elif kind == "file":  # those that come together are read in parallel
            yield from read_files(list(run), progress=progress)
        else:
            for path in run:
                try:
                    yield os.fspath(path), read_style(path)
                except MusiclibError as error:
                    yield os.fspath(path), error


def _kind(item: Score | StrPath) -> str:
    return "score" if isinstance(item, Score) else "style" if is_style_name(item) else "file"


def as_pieces(music: Music, *, part: int | None = None) -> list[Score]:
    """The pieces that ``read_named`` finds and that have notes, in ``part`` if one is given."""
    scores = [score for _, score in read_named(music)]
    pieces = [each for each in scores if len(each) and (part is None or part in each.part)]
    if scores and not pieces and part is not None:
        most = max(len(each.part_names) for each in scores)
        raise MusiclibError(f"No piece has notes in that part; the most parts in any is {most}.")
    return pieces
