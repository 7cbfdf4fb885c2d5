"""Scores packed so that they load at once, for the reading cache.

A pack is zlib-compressed: one line of JSON, then a row of little-endian doubles for each column
that the JSON names, holding the notes of every score in turn.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.model import BarRun, KeySignature, Score, Tempo
from musiclib.score.notes import COLUMN_TYPES
from musiclib.score.theory import Key, Meter

FORMAT_VERSION = 2


def pack_scores(scores: Sequence[Score], *, level: int = 1) -> bytes:
    """The scores as bytes, compressed at a zlib ``level``."""
    headers = [
        {
            "notes": len(score),
            "title": score.title,
            "parts": score.part_names,
            "programs": score.part_programs,
            "signatures": [(k.start_quarters, k.sharps, k.mode) for k in score.key_signatures],
            "bars": [(run.downbeat_quarters, *astuple(run.meter)) for run in score.bar_runs],
            "tempos": [(each.start_quarters, each.bpm) for each in score.tempos],
            "signature": score.signature_sharps,
            "key": score.known_key and astuple(score.known_key),
        }
        for score in scores
    ]
    notes = np.hstack([list(score.columns().values()) for score in scores])
    header = {"version": FORMAT_VERSION, "columns": list(COLUMN_TYPES), "scores": headers}
    return zlib.compress(json.dumps(header).encode() + b"\n" + notes.astype("<f8").tobytes(), level)


def unpack_scores(content: bytes) -> list[Score]:
    """The scores that ``pack_scores`` packed."""
    try:
        header, _, body = zlib.decompress(content).partition(b"\n")
    except zlib.error as error:
        raise MusiclibError("A pack of scores is damaged.") from error
    contents = json.loads(header)
    headers, names = contents["scores"], contents["columns"]
    ends = np.cumsum([each["notes"] for each in headers])
    notes: list[Any] = np.split(
        np.frombuffer(body, "<f8").reshape(len(names), -1), ends[:-1], axis=1
    )
    return [
        Score(
            **dict(zip(names, columns, strict=True)),
            title=each["title"],
            part_names=tuple(each["parts"]),
            part_programs=tuple(each["programs"]),
            key_signatures=tuple(KeySignature(*signature) for signature in each["signatures"]),
            bar_runs=tuple(BarRun(start, Meter(*meter)) for start, *meter in each["bars"]),
            tempos=tuple(Tempo(*tempo) for tempo in each["tempos"]),
            signature_sharps=each["signature"],
            known_key=each["key"] and Key(*each["key"]),
        )
        for each, columns in zip(headers, notes, strict=True)
    ]
