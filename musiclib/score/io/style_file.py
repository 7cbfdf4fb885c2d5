"""The saved style: a NumPy ``.npz`` of its pieces' notes, with no pickle.

It holds the music and not a model's counts, which take a moment to make. So one file serves every
model, order and command, in this release and in later ones. ``docs/surprise.md`` gives the format.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.model import (
    EPSILON_QUARTERS,
    TEMPO_RANGE_BPM,
    BarRun,
    KeySignature,
    Score,
    Tempo,
)
from musiclib.score.notes import UNSPELLED
from musiclib.score.theory import MODE_FIFTHS, Key, Meter, Mode

FORMAT = "musiclib-style"
VERSION = 1
SUFFIX = ".npz"

# Each column's stored type, and its lowest and highest values.
_COLUMNS: dict[str, tuple[type, float, float]] = {
    "onset_quarters": (np.float64, -EPSILON_QUARTERS, 1e8),
    "duration_quarters": (np.float64, 1e-9, 1e8),
    "pitch": (np.uint8, 0, 127),
    "part": (np.int32, 0, math.inf),
    "velocity": (np.uint8, 0, 127),
    "spelling": (np.int16, UNSPELLED, -UNSPELLED),
    "sung": (np.bool_, 0, 1),
}
_MOST_SHARPS = 30
_LEAST_NOTES_A_PIECE = 20  # as counted against the limit, which so bounds the pieces too
_MOST_BYTES_A_NOTE = 100  # of the notes that the limit allows, once unpacked


def is_style_name(path: StrPath) -> bool:
    """Whether a file is named as a saved style is."""
    return Path(path).suffix.lower() == SUFFIX


def style_bytes(scores: Sequence[Score]) -> bytes:
    """The file that holds these pieces, each of which has notes."""
    try:
        _check_size([len(each) for each in scores], COMMAND_LIMITS)
    except MusiclibError as error:
        limit = f"{COMMAND_LIMITS.notes:,} notes"
        raise MusiclibError(f"A style holds at most {limit}; give it less music.") from error
    header = {"format": FORMAT, "version": VERSION, "pieces": list(map(_details, scores))}
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in scores]).astype(stored)
        for name, (stored, _, _) in _COLUMNS.items()
    }
    text = json.dumps(header, default=np.generic.item).encode()
    with io.BytesIO() as file:
        np.savez_compressed(file, header=np.frombuffer(text, np.uint8), **arrays)
        return file.getvalue()


def _details(score: Score) -> dict[str, Any]:
    return {
        "notes": len(score),
        "title": score.title,
        "parts": list(zip(score.part_names, score.part_programs, strict=True)),
        "bars": [(run.downbeat_quarters, *astuple(run.meter)) for run in score.bar_runs],
        "tempos": list(map(astuple, score.tempos)),
        "signatures": list(map(astuple, score.key_signatures)),
        "home_signature": score.signature_sharps,
        "key": score.known_key and astuple(score.known_key),
    }


def read_style(path: StrPath) -> list[Score]:
    """The pieces in a saved style."""
    try:
        with Path(path).open("rb") as file:
            return parse_style(file.read(COMMAND_LIMITS.score_bytes + 1), str(path))
    except OSError as error:
        raise MusiclibError(f"{path} cannot be read: {error.strerror}.") from error


def parse_style(content: bytes, name: str, *, limits: Limits = COMMAND_LIMITS) -> list[Score]:
    """The pieces in a saved style's content. ``name`` is what messages call the file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(each.file_size for each in archive.infolist())
        limits.check_notes(size // _MOST_BYTES_A_NOTE)
        return _pieces(np.load(io.BytesIO(content), allow_pickle=False), limits)
    except MusiclibError as error:
        cause = str(error)
        raise MusiclibError(f"{name} cannot be read: {cause[0].lower()}{cause[1:]}") from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # the archive
        *(LookupError, TypeError, ValueError, AttributeError, OverflowError, MemoryError),
    ) as error:
        raise MusiclibError(
            f"{name} is damaged, or is not a style that musiclib train saved."
        ) from error


def _pieces(arrays: np.lib.npyio.NpzFile, limits: Limits) -> list[Score]:
    header = json.loads(arrays["header"].tobytes())
    _require(header["format"] == FORMAT)
    if header["version"] != VERSION:
        raise MusiclibError("It was saved by a newer Musiclib; upgrade to open it.")
    sizes = [_whole(each["notes"], 1, math.inf) for each in header["pieces"]]
    _check_size(sizes, limits)
    columns = {}
    for name, (stored, lowest, highest) in _COLUMNS.items():
        column = arrays[name]
        _require(column.dtype == stored and column.shape == (sum(sizes),))
        _require(lowest <= column.min() and column.max() <= highest)
        columns[name] = np.split(column, np.cumsum(sizes[:-1], dtype=int))
    scores = [
        _score(details, {name: each[at] for name, each in columns.items()})
        for at, details in enumerate(header["pieces"])
    ]
    limits.check_beats(sum(each.length_in_beats for each in scores))
    return scores


def _check_size(sizes: list[int], limits: Limits) -> None:
    limits.check_notes(sum(max(each, _LEAST_NOTES_A_PIECE) for each in sizes))


def _score(details: dict[str, Any], columns: dict[str, NDArray]) -> Score:
    parts, home, key = details["parts"], details["home_signature"], details["key"]
    bars = tuple(
        BarRun(float(start), Meter(_whole(beats, 1, 255), _whole(unit, 1, 64)))
        for start, beats, unit in details["bars"]
    )
    tempos = tuple(Tempo(float(start), float(bpm)) for start, bpm in details["tempos"])
    signatures = tuple(
        KeySignature(float(start), _sharps(sharps), mode)
        for start, sharps, mode in details["signatures"]
    )
    _require(columns["part"].max() < len(parts))
    _require(all(TEMPO_RANGE_BPM[0] <= each.bpm <= TEMPO_RANGE_BPM[1] for each in tempos))
    _require(all(each.mode in ("", *MODE_FIFTHS) for each in signatures))
    _require(key is None or key[1] in get_args(Mode))
    _require_starts([each.downbeat_quarters for each in bars], -bars[0].meter.bar_quarters)
    _require_starts([each.start_quarters for each in tempos], 0)
    _require_starts([each.start_quarters for each in signatures] or [0], 0)
    return Score(
        **columns,
        title=_text(details["title"]),
        part_names=tuple(_text(name) for name, _ in parts),
        part_programs=tuple(None if each is None else _whole(each, 0, 127) for _, each in parts),
        bar_runs=bars,
        tempos=tempos,
        key_signatures=signatures,
        signature_sharps=None if home is None else _sharps(home),
        known_key=None if key is None else Key(_sharps(key[0]), key[1]),
    )


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("a value that no score has")


def _require_starts(times: list[float], earliest: float) -> None:
    """They begin no later than the piece does, and never go back."""
    _require(earliest - EPSILON_QUARTERS <= times[0] <= EPSILON_QUARTERS)
    _require(np.isfinite(times).all() and (np.diff(times) >= 0).all())


def _whole(value: Any, lowest: float, highest: float) -> int:
    _require(isinstance(value, int) and lowest <= value <= highest)
    return value


def _sharps(value: Any) -> int:
    return _whole(value, -_MOST_SHARPS, _MOST_SHARPS)


def _text(value: str) -> str:
    """JSON can spell half of a surrogate pair, which could not be written out again."""
    return value.encode(errors="replace").decode()
