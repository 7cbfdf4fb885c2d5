"""A cache on disk of scores that have been read. One that cannot be used only costs time.

An entry is zlib-compressed: one line of JSON, then a row of doubles for each column of the note
table, holding the notes of every score in turn. It has no version, since this code is in its name.
"""

import hashlib
import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import cache_folder, replace_file, trim_folder
from musiclib.score.io.details import restored_score, score_details
from musiclib.score.model import Score
from musiclib.score.notes import COLUMN_TYPES

_MOST_BYTES = 1_000_000_000


def entry_for(name: str, *sources: Path) -> Path:
    """Where to keep the scores that go by ``name`` and depend on these files' contents."""
    digest = hashlib.sha256(ascii((_reader_digest(), name)).encode())
    for source in sources:
        with source.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return cache_folder("scores") / digest.hexdigest()


@cache
def _reader_digest() -> str:
    """Changes with the code that reads scores, so that a fixed fault is never served again."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()


def load(entry: Path) -> list[Score]:
    """The scores in an entry; none if it is missing or damaged."""
    try:
        header, _, body = zlib.decompress(entry.read_bytes()).partition(b"\n")
        details = json.loads(header)
        notes = np.frombuffer(body, "<f8").reshape(len(COLUMN_TYPES), -1)
        by_score = np.split(notes, np.cumsum([each["notes"] for each in details])[:-1], axis=1)
        return [
            restored_score(each, dict(zip(COLUMN_TYPES, columns, strict=True)))
            for each, columns in zip(details, by_score, strict=True)
        ]
    except (OSError, zlib.error, ValueError):
        return []


def store(entry: Path, scores: Sequence[Score]) -> None:
    """Keep some scores, at least one."""
    header = json.dumps(list(map(score_details, scores)), default=np.generic.item)
    notes = np.hstack([list(score.columns().values()) for score in scores], dtype="<f8")
    with suppress(OSError, MusiclibError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        replace_file(entry, zlib.compress(b"\n".join([header.encode(), notes.data]), level=1))


def trim() -> None:
    """Delete the oldest entries, if the cache is full."""
    trim_folder(cache_folder("scores"), _MOST_BYTES)
