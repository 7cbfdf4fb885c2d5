"""The PNG file around a song image's cells, with a text chunk for what they cannot show."""

import io
import json
import struct
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.image.shades import Pixels

FORMAT_VERSION = 1
DAMAGED_DETAILS = "The song's details inside it are damaged."

_CHUNK = "musiclib"
_LARGEST_CELL_PX = 16
_MOST_ENLARGED_PIXELS = 8_000_000  # so that a page takes the file back
_STRIP_PIXELS = 500_000


def png_bytes(cells: Pixels, details: dict[str, Any], *, enlarged: bool) -> bytes:
    """Cells of shape (rows, columns, 3) as a PNG: a pixel each, or a square if ``enlarged``."""
    rows, columns, _ = cells.shape
    picture = Image.fromarray(cells)
    if enlarged:
        fitting_px = int((_MOST_ENLARGED_PIXELS / (rows * columns)) ** 0.5)
        cell_px = min(max(fitting_px, 1), _LARGEST_CELL_PX)
        picture = picture.resize((columns * cell_px, rows * cell_px), Image.Resampling.NEAREST)
    chunks = PngImagePlugin.PngInfo()
    size = {"rows": rows, "columns": columns}
    chunks.add_text(_CHUNK, json.dumps({"version": FORMAT_VERSION} | size | details))
    file = io.BytesIO()
    picture.save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def png_pixels(content: bytes, limits: Limits) -> tuple[Pixels, dict[str, Any]]:
    """A PNG file's RGB pixels, white where it is transparent, and the song's details if any."""
    try:
        with PngImagePlugin.PngImageFile(io.BytesIO(content)) as png:
            limits.check_pixels(png.width * png.height)
            pixels = np.empty((png.height, png.width, 3), np.uint8)
            step = max(1, _STRIP_PIXELS // png.height)
            for left in range(0, png.width, step):
                box = left, 0, min(left + step, png.width), png.height
                rgba = np.asarray(png.crop(box).convert("RGBA"))
                pixels[:, left : left + step] = np.where(rgba[..., 3:] < 128, 255, rgba[..., :3])
            text = png.text.get(_CHUNK)
    except MusiclibError:
        raise
    except (OSError, SyntaxError, ValueError, struct.error) as error:
        raise MusiclibError("Its PNG data is damaged or cut short.") from error
    if text is None:
        return pixels, {}
    try:
        details = json.loads(text)
        is_later = details["version"] > FORMAT_VERSION
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise MusiclibError(DAMAGED_DETAILS) from error
    if is_later:
        raise MusiclibError("It was made by a later Musiclib; upgrade to open it.")
    return pixels, details
