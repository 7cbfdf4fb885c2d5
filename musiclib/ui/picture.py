"""A song image as the screen shows it."""

import numpy as np
from numpy.typing import NDArray

from musiclib.score.image.shades import DIMMEST
from musiclib.score.image.song import LIT, RED, SongImage
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import pitch_name
from musiclib.ui.components.player import BACKGROUND, Picture

_SCREEN_COLOURS = np.array([(255, 110, 100), (40, 170, 110), (130, 185, 255)])  # rest, held, struck
_C_ROW = (34, 39, 50)
_ACCOMPANIMENT = (62, 68, 82)


def song_picture(
    image: SongImage,
    *,
    column_colours: NDArray | None = None,
    accompaniment: Score | None = None,
    shaded: bool = True,
) -> Picture:
    """The image lightened, with the Cs ruled and the rests on a row of their own.

    ``column_colours`` (columns, 3) replaces the blue of each column's notes. The notes of an
    ``accompaniment`` are drawn dimly, in the columns during which they sound. Unless it is
    ``shaded``, short notes are as bright as long ones.
    """
    level, channel = image.pixels.max(axis=2), image.pixels.argmax(axis=2)
    edges = image.edges_quarters
    lowest, highest = image.lowest_pitch, image.lowest_pitch + len(level) - 1
    top_row = 0
    if accompaniment and len(others := accompaniment.until(edges[-1])):
        top_row = max(0, int(others.pitch.max()) - highest)
        lowest, highest = min(lowest, int(others.pitch.min())), highest + top_row
    pitches = np.arange(highest, lowest - 1, -1)
    rows = len(pitches) + 1 + len(pitches) // 24
    pixels = np.full((rows, level.shape[1], 3), BACKGROUND, np.uint8)
    pixels[np.flatnonzero(pitches % 12 == 0)] = _C_ROW
    if accompaniment:
        firsts = edges.searchsorted(others.onset_quarters + EPSILON_QUARTERS) - 1
        stops = edges.searchsorted(others.end_quarters - EPSILON_QUARTERS)
        for pitch, first, stop in zip(others.pitch, firsts, stops, strict=True):
            pixels[highest - pitch, first:stop] = _ACCOMPANIMENT

    row, column = np.nonzero(level >= LIT)
    is_rest = channel[row, column] == RED
    colours = _SCREEN_COLOURS[channel[row, column]]
    if column_colours is not None:
        colours = np.where(is_rest[:, None], colours, column_colours[column])
    brightness = np.interp(level[row, column], (DIMMEST + 24, 215), (0.68 if shaded else 1, 1))
    pixels[np.where(is_rest, -1, top_row + row), column] = colours * brightness[:, None]
    named = (0, 4, 7) if len(pitches) <= 48 else (0,)
    labels = {i: pitch_name(p) for i, p in enumerate(pitches.tolist()) if p % 12 in named}
    return Picture(
        pixels,
        image.score().seconds(edges),
        f"Song image: {level.shape[1]} columns, from {pitch_name(lowest)} upwards.",
        labels | {len(pixels) - 1: "rest"},
        height_px=min(max(9 * len(pixels), 240), 300),
        min_column_px=7,
    )
