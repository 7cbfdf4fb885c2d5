"""Scores packed so that they load at once, for the built-in sets and the reading cache.

A pack is zlib-compressed: one line of JSON, then four rows of little-endian doubles (onset,
duration, pitch, part) that hold the notes of every score in turn.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.model import BarRun, Score, Tempo
from musiclib.score.theory import Key, Meter

FORMAT_VERSION = 1


def pack_scores(scores: Sequence[Score], *, level: int = 1) -> bytes:
    """The scores as bytes, compressed at a zlib ``level``."""
    headers = [
        {
            "notes": len(score),
            "title": score.title,
            "parts": score.part_names,
            "bars": [(run.downbeat_quarters, *astuple(run.meter)) for run in score.bar_runs],
            "tempos": [(each.start_quarters, each.bpm) for each in score.tempos],
            "signature": score.signature_sharps,
            "key": score.known_key and astuple(score.known_key),
        }
        for score in scores
    ]
    notes = np.hstack([[s.onset_quarters, s.duration_quarters, s.pitch, s.part] for s in scores])
    header = json.dumps({"version": FORMAT_VERSION, "scores": headers}).encode()
    return zlib.compress(header + b"\n" + notes.astype("<f8").tobytes(), level)


def unpack_scores(content: bytes) -> list[Score]:
    """The scores that ``pack_scores`` packed."""
    try:
        header, _, body = zlib.decompress(content).partition(b"\n")
    except zlib.error as error:
        raise MusiclibError("A pack of scores is damaged.") from error
    headers = json.loads(header)["scores"]
    ends = np.cumsum([each["notes"] for each in headers])
    notes = np.split(np.frombuffer(body, "<f8").reshape(4, -1), ends[:-1], axis=1)
    return [
        Score(
            onset,
            duration,
            pitch.astype(np.int64),
            part.astype(np.int64),
            title=each["title"],
            part_names=tuple(each["parts"]),
            bar_runs=tuple(BarRun(start, Meter(*meter)) for start, *meter in each["bars"]),
            tempos=tuple(Tempo(*tempo) for tempo in each["tempos"]),
            signature_sharps=each["signature"],
            known_key=each["key"] and Key(*each["key"]),
        )
        for each, (onset, duration, pitch, part) in zip(headers, notes, strict=True)
    ]
