"""Finding a song image's cells in a copy that has been enlarged, framed or painted on."""

import numpy as np
from numpy.typing import NDArray

from musiclib.errors import MusiclibError
from musiclib.score.image.shades import LIT, Pixels, brightness

NOT_A_SONG = "It is not a song image, which is black with 24 to 132 rows of square cells."

_RESIZED = (
    "It looks like a song image that was cropped, stretched or resized with smoothing; "
    "paint on the large PNG, and keep its size."
)
_ROW_COUNTS = range(24, 133, 12)
_WHITE = 230
_PAINTABLE_CELL_PX = 6  # in smaller cells, every edge must lie on the grid


def find_cells(
    pixels: Pixels, stated_shape: tuple[int, int] | None, *, may_cluster: bool
) -> Pixels:
    """The picture at one pixel a cell, with erased cells black.

    ``stated_shape`` is the (rows, columns) that the file says it was saved with, and
    ``may_cluster`` whether it says that it holds chords.
    """
    if not _fits(pixels, stated_shape):
        pixels = _without_margin(pixels)
    if stated_shape and _fits(pixels, stated_shape):
        if _is_smoothed(pixels, stated_shape[0]):
            raise MusiclibError(_RESIZED)
        return _sampled(pixels, *stated_shape)
    if shape := _enlarged_shape(pixels):
        cells = _sampled(pixels, *shape)
        changes = np.flatnonzero(_edges(cells, axis=1)) + 1
        # Every note repeated alike means that the picture was stretched more across than up.
        if len(changes) > 2 and np.gcd.reduce([*changes, cells.shape[1]]) > 1:
            raise MusiclibError(_RESIZED)
    else:
        cells = _sampled(pixels, *pixels.shape[:2])
    if np.mean(brightness(cells) >= LIT) > 0.5 or not cells.any():
        raise MusiclibError(NOT_A_SONG)
    is_whole = len(cells) == stated_shape[0] if stated_shape else len(cells) in (12, *_ROW_COUNTS)
    if not is_whole or (_is_smeared(cells) and not may_cluster):
        raise MusiclibError(_RESIZED)
    return cells


def _fits(pixels: Pixels, shape: tuple[int, int] | None) -> bool:
    """Whether the picture is these cells at a whole number of pixels each."""
    if not shape or shape[0] not in _ROW_COUNTS or len(pixels) % shape[0]:
        return False
    return pixels.shape[1] == shape[1] * (len(pixels) // shape[0])


def _without_margin(pixels: Pixels) -> Pixels:
    """The picture inside a margin of one colour, if it has one."""
    for corner in (pixels[0, 0], pixels[-1, -1]):
        if corner.max() < LIT:
            continue
        inside = _differs(pixels, corner)
        rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
        if not len(rows):
            break
        inner = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        # The corner may only be an erased or painted cell, or the background may be transparent.
        is_cropped = len(pixels) in _ROW_COUNTS and len(inner) not in _ROW_COUNTS
        if np.mean(brightness(inner) < LIT) > 0.5 and not is_cropped:
            pixels = inner
    # A song has no blank columns, so those at both ends give the width of a black margin.
    lit = brightness(pixels) >= LIT
    used = np.flatnonzero(lit.any(axis=0))
    width = int(used[0]) if len(used) else 0
    if (
        width
        and width == lit.shape[1] - 1 - used[-1]
        and len(pixels) - 2 * width >= _ROW_COUNTS[0]
        and (len(pixels) - 2 * width) % 12 == 0
        and not (lit[:width].any() or lit[-width:].any())
    ):
        return pixels[width:-width, width:-width]
    return pixels


def _enlarged_shape(pixels: Pixels) -> tuple[int, int] | None:
    """The rows and columns of the square grid on which the picture's edges lie, if there is one."""
    height, width, _ = pixels.shape
    edges = _edges(pixels, axis=0), _edges(pixels, axis=1)
    best_shape, best_excess = None, 0.0
    for rows in _ROW_COUNTS:
        cell_px = height / rows
        if cell_px < 2 or (cell_px < 3 and height % rows):
            continue
        shape = rows, max(1, round(width / cell_px))
        shares = list(map(_share_on_grid, edges, shape))
        needed = 0.5 if cell_px >= _PAINTABLE_CELL_PX else 1.0
        excess = shares[0] - 1 / cell_px  # over what chance would give
        if min(shares) >= needed and excess > best_excess:
            best_shape, best_excess = shape, excess
    return best_shape


def _edges(pixels: Pixels, *, axis: int) -> NDArray[np.intp]:
    """How many pixels change colour between each row, or column, and the next."""
    lines = pixels.swapaxes(0, axis)
    return _differs(lines[1:], lines[:-1]).sum(axis=1)


def _differs(pixels: Pixels, other: Pixels) -> NDArray[np.bool_]:
    red, green, blue = (pixels[..., channel] != other[..., channel] for channel in range(3))
    return red | green | blue


def _share_on_grid(edges: NDArray[np.intp], cells: int) -> float:
    size = len(edges) + 1
    lines = np.arange(1, cells) * size / cells
    on_grid = np.zeros(size + 1, bool)
    for nudge in (-0.01, 0.01):  # programs round a line at half a pixel either way
        on_grid[np.round(lines + nudge).astype(int)] = True
    return float(edges[on_grid[1:-1]].sum() / edges.sum()) if edges.any() else 1.0


def _sampled(pixels: Pixels, rows: int, columns: int) -> Pixels:
    """Each cell's colour: of nine points in it, the one of middle brightness."""
    height, width, _ = pixels.shape
    shares = (0.3, 0.5, 0.7) if height >= _PAINTABLE_CELL_PX * rows else (0.5,)
    ys = [((np.arange(rows) + share) * height / rows).astype(int) for share in shares]
    xs = [((np.arange(columns) + share) * width / columns).astype(int) for share in shares]
    points = pixels[None] if height == rows else np.array([pixels[y][:, x] for y in ys for x in xs])
    points[brightness(~points) < 255 - _WHITE] = 0  # an eraser leaves white
    if len(points) == 1:
        return points[0]
    middle = np.argsort(brightness(points), axis=0)[len(points) // 2]
    return np.take_along_axis(points, middle[None, ..., None], axis=0)[0]


def _is_smoothed(pixels: Pixels, rows: int) -> bool:
    """Whether colour changes all through the cells, not just at the outline of a brush stroke."""
    if len(pixels) == rows:
        return False
    edges = _edges(pixels, axis=0)
    within_cells = edges.sum() * (1 - _share_on_grid(edges, rows))
    return bool(within_cells > 0.4 * np.count_nonzero(brightness(pixels) >= LIT))


def _is_smeared(cells: Pixels) -> bool:
    """Whether notes spill into the rows beside them, as after resizing by a fraction.

    Music seldom sounds two notes a semitone apart, so in a true picture few cells touch so.
    """
    coloured = brightness(cells) - ~brightness(~cells) >= LIT // 4
    touching = np.count_nonzero(coloured[1:] & coloured[:-1])
    return bool(touching > max(3, 0.25 * np.count_nonzero(coloured)))
