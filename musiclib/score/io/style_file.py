"""The saved style: a NumPy ``.npz`` of its pieces' notes, with no pickle.

It holds the music and not a model's counts, which take a moment to make. So one file serves every
model, order and command, in this release and in later ones. ``docs/surprise.md`` gives the format.
"""

import io
import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io.archive import ZIP_ERRORS
from musiclib.score.io.details import require, restored_score, score_details, whole_number
from musiclib.score.io.read import LEAST_NOTES_A_PIECE, cannot_read, open_input
from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, UNSPELLED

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
    header = {"format": FORMAT, "version": VERSION, "pieces": list(map(score_details, scores))}
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in scores]).astype(stored)
        for name, (stored, _, _) in _COLUMNS.items()
    }
    text = json.dumps(header, default=np.generic.item).encode()
    with io.BytesIO() as file:
        np.savez_compressed(file, header=np.frombuffer(text, np.uint8), **arrays)
        return file.getvalue()


def read_style(path: StrPath) -> list[Score]:
    """The pieces in a saved style."""
    with open_input(path) as file:
        return parse_style(file.read(COMMAND_LIMITS.score_bytes + 1), str(path))


def parse_style(content: bytes, name: str, *, limits: Limits = COMMAND_LIMITS) -> list[Score]:
    """The pieces in a saved style's content. ``name`` is what messages call the file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(each.file_size for each in archive.infolist())
        limits.check_notes(size // _MOST_BYTES_A_NOTE)
        return _pieces(np.load(io.BytesIO(content), allow_pickle=False), limits)
    except MusiclibError as error:
        raise cannot_read(name, error) from error
    except (
        *ZIP_ERRORS,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        MemoryError,
    ) as error:
        raise MusiclibError(
            f"{name} is damaged, or is not a style that musiclib train saved."
        ) from error


def _pieces(arrays: np.lib.npyio.NpzFile, limits: Limits) -> list[Score]:
    header = json.loads(arrays["header"].tobytes())
    require(header["format"] == FORMAT)
    if header["version"] != VERSION:
        raise MusiclibError("It was saved by a newer Musiclib; upgrade to open it.")
    sizes = [whole_number(each["notes"], 1, math.inf) for each in header["pieces"]]
    _check_size(sizes, limits)
    columns = {}
    for name, (stored, lowest, highest) in _COLUMNS.items():
        column = arrays[name]
        require(column.dtype == stored and column.shape == (sum(sizes),))
        require(lowest <= column.min() and column.max() <= highest)
        columns[name] = np.split(column, np.cumsum(sizes[:-1], dtype=int))
    scores = [
        restored_score(details, {name: each[at] for name, each in columns.items()})
        for at, details in enumerate(header["pieces"])
    ]
    limits.check_beats(sum(each.length_in_beats for each in scores))
    return scores


def _check_size(sizes: list[int], limits: Limits) -> None:
    limits.check_notes(sum(max(each, LEAST_NOTES_A_PIECE) for each in sizes))
