"""Reading many score files: on every core the first time, and from a cache after that."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, cache_folder, find_files, replace_file, trim_folder
from musiclib.parallel import map_files
from musiclib.score.io.pack import pack_scores, unpack_scores
from musiclib.score.io.read import SCORE_SUFFIXES, parse_scores, score_file_bytes
from musiclib.score.model import Score

_CACHE_BYTES = 1_000_000_000
_STORES_PER_TRIM = 32  # on average: trimming a full cache costs more than reading a small file
_WORTH_WORKERS_BYTES = 400_000  # less than this is read before worker processes would have started


def read_scores(
    paths: Iterable[StrPath],
    *,
    progress: bool = False,
    on_error: Callable[[MusiclibError], object] | None = None,
) -> list[Score]:
    """Every piece in these files and folders, in order.

    A file that cannot be read raises its error, unless ``on_error`` is there to take it; then
    the rest go on.
    """
    scores = []
    for _, result in read_files(paths, progress=progress):
        if not isinstance(result, MusiclibError):
            scores += result
        elif on_error:
            on_error(result)
        else:
            raise result
    return scores


def read_files(
    paths: Iterable[StrPath], *, progress: bool = False
) -> Iterator[tuple[str, list[Score] | MusiclibError]]:
    """Yield each file with its pieces, or with the reason that it cannot be read."""
    files = find_files(paths, SCORE_SUFFIXES)
    entries = [_cache_entry(file) for file in files]
    cached = list(map(_cached, entries))
    missing = [file for file, scores in zip(files, cached, strict=True) if not scores]
    size = sum(Path(file).stat().st_size for file in missing if Path(file).is_file())
    results = map_files(_read, missing, progress=progress, parallel=size > _WORTH_WORKERS_BYTES)
    untidy = False
    for file, entry, scores in zip(files, entries, cached, strict=True):
        result: list[Score] | MusiclibError = scores if scores else next(results)
        if entry and not scores and not isinstance(result, MusiclibError):
            _store(entry, result)
            untidy |= int(entry.name, 16) % _STORES_PER_TRIM == 0
        yield file, result
    next(results, None)  # lets the workers and the progress bar finish
    if untidy or size > _WORTH_WORKERS_BYTES:
        trim_folder(cache_folder("scores"), _CACHE_BYTES)


def _read(file: str) -> list[Score]:
    return parse_scores(score_file_bytes(file), file)


@cache
def _reader_digest() -> str:
    """Changes with the code that reads scores, so that a fixed fault is never served again."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()


def _cache_entry(file: str) -> Path | None:
    try:
        if not Path(file).is_file():  # a pipe can be read only once
            return None
        content = score_file_bytes(file)
    except (OSError, MusiclibError):
        return None
    name = json.dumps([_reader_digest(), Path(file).stem]).encode()
    return cache_folder("scores") / hashlib.sha256(name + content).hexdigest()


def _cached(entry: Path | None) -> list[Score]:
    with suppress(OSError, MusiclibError):
        return unpack_scores(entry.read_bytes()) if entry else []
    return []


def _store(entry: Path, scores: list[Score]) -> None:
    """A cache that cannot be written only costs time."""
    with suppress(OSError, MusiclibError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        replace_file(entry, pack_scores(scores))
