"""A song image from its PNG file, which a paint program may have changed and saved again."""

from dataclasses import replace
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.image.grid import NOT_A_SONG, find_cells
from musiclib.score.image.png import DAMAGED_DETAILS, png_pixels
from musiclib.score.image.shades import BLUE, GREEN, LIT, Pixels, brightness, shade, shade_length
from musiclib.score.image.song import SongImage
from musiclib.score.theory import MIDDLE_C, Key, Meter, mode_named
from musiclib.score.timeline import TEMPO_RANGE_BPM, BarRun, KeySignature, Tempo


def read_png(content: bytes, limits: Limits) -> SongImage:
    """The song image in a PNG file."""
    pixels, details = png_pixels(content, limits)
    try:
        shape = (int(details["rows"]), int(details["columns"])) if "rows" in details else None
        pixels = find_cells(
            pixels, shape, may_cluster=not shape and details.get("polyphonic", False)
        )
        image = _from_cells(pixels, limits)
        return _with_details(image, details) if details else image
    except MusiclibError:
        raise
    except (ValueError, TypeError, KeyError, ArithmeticError) as error:
        raise MusiclibError(DAMAGED_DETAILS) from error


def _from_cells(cells: Pixels, limits: Limits) -> SongImage:
    """The image as its cells show it: in 4/4, around middle C. Blank columns are dropped."""
    level = brightness(cells)
    lit = level >= LIT
    grey = lit & (level - ~brightness(~cells) < LIT // 4)
    if np.count_nonzero(grey) > np.count_nonzero(lit) / 2:
        raise MusiclibError(NOT_A_SONG)
    struck = lit & (cells[..., BLUE] == level)
    held = lit & ~struck & (cells[..., GREEN] == level)
    limits.check_notes(int(struck.sum() + np.sum(held[:, 1:] & ~(struck | held)[:, :-1])))
    used = lit.any(axis=0)
    polyphonic = bool(lit.sum() > 1.2 * used.sum() or held.any())
    tint = 0 if polyphonic else np.bincount(cells[struck, GREEN], minlength=1).argmax()
    above_c = int(tint) if tint < 12 else 0
    octaves_down = (len(cells) - 1 + above_c * 2) // 24
    return SongImage(
        cells if used.all() else cells[:, used],
        shade_length(level.max(axis=0)[used]),
        MIDDLE_C - 12 * octaves_down + above_c,
        polyphonic,
    )


def _with_details(image: SongImage, details: dict[str, Any]) -> SongImage:
    lengths = image.duration_quarters.copy()
    for column, length in details["rare_lengths"]:
        unchanged = column < len(lengths) and shade(lengths[column]) == shade(length)
        if unchanged and 0 < length < np.inf:
            lengths[int(column)] = length
    meter, downbeat = _meter(details["meter"]), float(details["downbeat_quarters"])
    opening = BarRun(downbeat if -meter.bar_quarters < downbeat < 0 else 0.0, meter)
    later_runs = [BarRun(at, _meter(text)) for at, text in _timed(details, "meter_changes")]
    tempos = [(0.0, details["tempo_bpm"]), *_timed(details, "tempo_changes")]
    return replace(
        image,
        duration_quarters=lengths,
        lowest_pitch=min(max(int(details["lowest_pitch"]), 0), 127),
        polyphonic=bool(details["polyphonic"]),
        bar_runs=(opening, *later_runs),
        tempos=tuple(Tempo(at, _playable(float(bpm))) for at, bpm in tempos),
        key_signatures=tuple(
            KeySignature(at, min(max(int(sharps), -7), 7), mode_named(str(mode)))
            for at, sharps, mode in _timed(details, "key_signatures")
        ),
        title=str(details["title"]),
        key=Key.parse(str(details["key"])) if details["key"] else None,
    )


def _timed(details: dict[str, Any], name: str) -> list[tuple]:
    """An optional list of changes, each starting with its time, in order."""
    changes = [(float(at), *rest) for at, *rest in details.get(name, ())]
    return sorted(each for each in changes if 0 <= each[0] < np.inf)


def _meter(text: object) -> Meter:
    return Meter.if_playable(*map(int, str(text).split("/"))) or Meter()


def _playable(bpm: float) -> float:
    if not TEMPO_RANGE_BPM[0] <= bpm <= TEMPO_RANGE_BPM[1]:
        raise ValueError(bpm)
    return bpm
