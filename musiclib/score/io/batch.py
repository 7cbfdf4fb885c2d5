"""Reading many score files: on every core the first time, and from a cache after that."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, find_files
from musiclib.limits import COMMAND_LIMITS
from musiclib.parallel import map_files
from musiclib.score.io import cache
from musiclib.score.io.read import SCORE_SUFFIXES, OnError, Piece, open_input, read_pieces, readable
from musiclib.score.model import Score

# A file's name with its pieces, or with the reason that none of it can be read.
FileResult = tuple[str, Sequence[Piece] | MusiclibError]

_STORES_PER_TRIM = 32  # on average: trimming a full cache costs more than reading a small file
_WORTH_WORKERS_BYTES = 400_000  # less than this is read before worker processes would have started


def read_scores(
    paths: StrPath | Iterable[StrPath],
    *,
    progress: bool = False,
    on_error: OnError | None = None,
) -> list[Score]:
    """Read every piece in some files and folders, in order.

    Parameters
    ----------
    paths : path or iterable of paths
    progress : bool
        Show a progress bar.
    on_error : callable, optional
        Takes the error for each file, or piece of a file, that cannot be read, while the rest go
        on. Without it, such a file raises its error, and such a piece gives a warning.

    Returns
    -------
    list of Score

    Examples
    --------
    >>> scores = read_scores("tunes", on_error=print)  # doctest: +SKIP
    """
    return [score for _, score in named_readable(read_files(paths, progress=progress), on_error)]


def named_readable(
    results: Iterable[FileResult], on_error: OnError | None
) -> Iterator[tuple[str, Score]]:
    """Yield each score after its file's name. ``on_error`` is as for ``read_scores``."""
    for name, pieces in results:
        if not isinstance(pieces, MusiclibError):
            yield from ((name, each) for each in readable(pieces, on_error))
        elif on_error:
            on_error(pieces)
        else:
            raise pieces


def read_files(
    paths: StrPath | Iterable[StrPath], *, progress: bool = False
) -> Iterator[FileResult]:
    """Yield what each file holds, in order."""
    files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths, SCORE_SUFFIXES)
    entries = [_cache_entry(file) for file in files]
    cached = [cache.load(entry) if entry else [] for entry in entries]
    missing = [file for file, scores in zip(files, cached, strict=True) if not scores]
    size = sum(Path(file).stat().st_size for file in missing if os.path.isfile(file))  # noqa: PTH113
    results = map_files(_read, missing, progress=progress, parallel=size > _WORTH_WORKERS_BYTES)
    untidy = False
    for file, entry, scores in zip(files, entries, cached, strict=True):
        result: Sequence[Piece] | MusiclibError = scores if scores else next(results)
        if entry and not scores and not isinstance(result, MusiclibError):
            read = [each for each in result if isinstance(each, Score)]
            if len(read) == len(result):  # a faulty piece is reported every time
                cache.store(entry, read)
            untidy |= int(entry.name, 16) % _STORES_PER_TRIM == 0
        yield file, result
    next(results, None)  # lets the workers and the progress bar finish
    if untidy or size > _WORTH_WORKERS_BYTES:
        cache.trim()


def _read(file: str) -> list[Piece]:
    with open_input(file) as opened:
        return read_pieces(opened, file)


def _cache_entry(file: str) -> Path | None:
    """Named by the content, and by the file's name, which a piece may take as its title."""
    path = Path(file)
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= COMMAND_LIMITS.score_bytes:  # and not a pipe
            return cache.entry_for(path.stem, path)
    return None
