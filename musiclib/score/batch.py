"""Reading many score files: on every core the first time, and from a cache after that."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, cache_folder, find_files, replace_file, trim_folder
from musiclib.parallel import map_files
from musiclib.score.model import Score
from musiclib.score.pack import pack_scores, unpack_scores
from musiclib.score.read import SCORE_SUFFIXES, parse_scores, score_file_bytes

_CACHE_BYTES = 1_000_000_000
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
    files = find_files(paths, SCORE_SUFFIXES)
    entries = {file: _cache_entry(file) for file in files}
    read = {file: scores for file, entry in entries.items() if (scores := _cached(entry))}
    missing = [file for file in entries if file not in read]
    size = sum(Path(file).stat().st_size for file in missing if entries[file])
    results = map_files(_read, missing, progress=progress, parallel=size > _WORTH_WORKERS_BYTES)
    for file, result in zip(missing, results, strict=True):
        if not isinstance(result, MusiclibError):
            read[file] = result
            _store(entries[file], result)
        elif on_error:
            on_error(result)
        else:
            raise result
    if missing:
        trim_folder(cache_folder("scores"), _CACHE_BYTES)
    return [score for file in files for score in read.get(file, [])]


def _read(file: str) -> list[Score]:
    return parse_scores(score_file_bytes(file), file)


@cache
def _reader_digest() -> str:
    """Changes with the code that reads scores, so that a fixed fault is never served again."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()


def _cache_entry(file: str) -> Path | None:
    try:
        content = score_file_bytes(file)
    except MusiclibError:
        return None
    name = json.dumps([_reader_digest(), Path(file).stem]).encode()
    return cache_folder("scores") / hashlib.sha256(name + content).hexdigest()


def _cached(entry: Path | None) -> list[Score]:
    with suppress(OSError, MusiclibError):
        return unpack_scores(entry.read_bytes()) if entry else []
    return []


def _store(entry: Path | None, scores: list[Score]) -> None:
    """A cache that cannot be written only costs time."""
    if entry:
        with suppress(OSError, MusiclibError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            replace_file(entry, pack_scores(scores))
