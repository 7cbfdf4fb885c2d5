"""Scores packed so that they load at once, for the reading cache.

A pack is zlib-compressed: one line of JSON, then a row of doubles for each column of the note
table, holding the notes of every score in turn. It has no version: the cache is keyed by this code.
"""

import json
import zlib
from collections.abc import Sequence

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.io.details import restored_score, score_details
from musiclib.score.model import Score
from musiclib.score.notes import COLUMN_TYPES


def pack_scores(scores: Sequence[Score]) -> bytes:
    """The scores as bytes."""
    header = json.dumps(list(map(score_details, scores)), default=np.generic.item)
    notes = np.hstack([list(score.columns().values()) for score in scores], dtype="<f8")
    return zlib.compress(b"\n".join([header.encode(), notes.data]), level=1)


def unpack_scores(content: bytes) -> list[Score]:
    """The scores that ``pack_scores`` packed."""
    try:
        header, _, body = zlib.decompress(content).partition(b"\n")
        details = json.loads(header)
        notes = np.frombuffer(body, "<f8").reshape(len(COLUMN_TYPES), -1)
        by_score = np.split(notes, np.cumsum([each["notes"] for each in details])[:-1], axis=1)
        return [
            restored_score(each, dict(zip(COLUMN_TYPES, columns, strict=True)))
            for each, columns in zip(details, by_score, strict=True)
        ]
    except (zlib.error, ValueError) as error:
        raise MusiclibError("A pack of scores is damaged.") from error
