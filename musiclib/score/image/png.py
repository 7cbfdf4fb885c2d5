"""Song images as PNG files. The pixels are enough; a text chunk adds what they cannot show."""

import io
import json
import struct
from dataclasses import replace

import numpy as np
from PIL import Image, PngImagePlugin

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.image.shades import shade, shade_length
from musiclib.score.image.song import BLUE, GREEN, LIT, Pixels, SongImage
from musiclib.score.model import DEFAULT_TEMPO_BPM, BarRun
from musiclib.score.theory import MIDDLE_C, Key, Meter

FORMAT_VERSION = 1

_CHUNK = "musiclib"
_MOST_ROWS = 132
_MOST_PIXELS_A_NOTE = 50  # of the limit on notes
_NOT_A_SONG = "It is not a song image, which is black with one pixel a note and 24 to 132 rows."


def png_bytes(image: SongImage) -> bytes:
    """The image as a PNG file."""
    lengths = image.duration_quarters
    rare = np.flatnonzero(shade_length(shade(lengths)) != lengths)
    facts = {
        "version": FORMAT_VERSION,
        "polyphonic": image.polyphonic,
        "lowest_pitch": image.lowest_pitch,
        "meter": str(image.bars.meter),
        "downbeat_quarters": image.bars.downbeat_quarters,
        "tempo_bpm": image.tempo_bpm,
        "key": image.key and str(image.key),
        "title": image.title,
        "rare_lengths": list(zip(rare.tolist(), lengths[rare].tolist(), strict=True)),
    }
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(_CHUNK, json.dumps(facts))
    file = io.BytesIO()
    Image.fromarray(image.pixels).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def read_png(content: bytes, limits: Limits) -> SongImage:
    """The song image in a PNG file, which a paint program may have changed and saved again."""
    try:
        with PngImagePlugin.PngImageFile(io.BytesIO(content)) as png:
            if not 12 <= png.height <= _MOST_ROWS:
                raise MusiclibError(_NOT_A_SONG)
            limits.check_notes(png.width * png.height // _MOST_PIXELS_A_NOTE)
            rgba = np.array(png.convert("RGBA"))
            text = png.text.get(_CHUNK)
    except MusiclibError:
        raise
    except (OSError, SyntaxError, ValueError, struct.error) as error:
        raise MusiclibError("Its PNG data is damaged or cut short.") from error
    # An eraser leaves white or transparent pixels.
    rgba[(rgba[..., 3] < 128) | (rgba[..., :3].min(axis=2) > 230)] = 0
    image = _from_pixels(rgba[..., :3], limits)
    if text is None:
        return image
    try:
        return _with_facts(image, json.loads(text))
    except MusiclibError:
        raise
    except (ValueError, TypeError, KeyError, ArithmeticError, RecursionError) as error:
        raise MusiclibError("The song's details inside it are damaged.") from error


def _from_pixels(pixels: Pixels, limits: Limits) -> SongImage:
    """The image as its pixels show it: in 4/4, around middle C. Blank columns are dropped."""
    lit = pixels.max(axis=2) >= LIT
    colours = pixels[lit]
    grey = np.ptp(colours, axis=1) < LIT // 4
    if lit.mean() > 0.5 or grey.sum() > len(colours) / 2:
        raise MusiclibError(_NOT_A_SONG)
    limits.check_notes(int(np.sum(colours.argmax(axis=1) == BLUE)))
    polyphonic = bool(lit.sum() > 1.2 * lit.any(axis=0).sum() or GREEN in colours.argmax(axis=1))
    tint = np.bincount(colours[colours.argmax(axis=1) == BLUE, GREEN], minlength=1).argmax()
    above_c = int(tint) if tint < 12 and not polyphonic else 0
    octaves_down = (len(pixels) - 1 + above_c * 2) // 24
    pixels = pixels[:, lit.any(axis=0)]
    return SongImage(
        pixels,
        shade_length(pixels.max(axis=(0, 2), initial=0)),
        MIDDLE_C - 12 * octaves_down + above_c,
        polyphonic,
        BarRun(),
        DEFAULT_TEMPO_BPM,
    )


def _with_facts(image: SongImage, facts: dict) -> SongImage:
    if facts["version"] > FORMAT_VERSION:
        raise MusiclibError("It was made by a later Musiclib; upgrade to open it.")
    lengths = image.duration_quarters.copy()
    for column, length in facts["rare_lengths"]:
        unchanged = column < len(lengths) and shade(lengths[column]) == shade(length)
        if unchanged and 0 < length < np.inf:
            lengths[int(column)] = length
    meter = Meter.if_playable(*map(int, str(facts["meter"]).split("/"))) or Meter()
    downbeat = float(facts["downbeat_quarters"])
    return replace(
        image,
        duration_quarters=lengths,
        lowest_pitch=min(max(int(facts["lowest_pitch"]), 0), 127),
        polyphonic=bool(facts["polyphonic"]),
        bars=BarRun(downbeat if -meter.bar_quarters < downbeat < 0 else 0.0, meter),
        tempo_bpm=float(facts["tempo_bpm"]),
        title=str(facts["title"]),
        key=Key.parse(str(facts["key"])) if facts["key"] else None,
    )
