"""A cell's colours, and its brightness for each length. These are part of the song image format."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from musiclib.score.notes import Floats

Pixels = NDArray[np.uint8]

RED, GREEN, BLUE = range(3)
LIT = 48  # a pixel is lit if any channel reaches this
DIMMEST = 128  # the shortest note is still easy to see on black


def _lengths() -> list[Fraction]:
    def multiples(step: str, up_to: int | str) -> set[Fraction]:
        return {Fraction(step) * n for n in range(1, int(Fraction(up_to) / Fraction(step)) + 1)}

    return sorted(
        multiples("1/48", "1/4")
        | multiples("1/32", "1/4")
        | multiples("1/24", "1/2")
        | multiples("1/16", 1)
        | multiples("1/12", 2)
        | multiples("1/8", 2)
        | multiples("1/6", 3)
        | multiples("1/4", 5)
        | multiples("1/3", 6)
        | multiples("1/2", 10)
        | multiples("1", 16)
        | {Fraction(n, 5) for n in (1, 2, 3, 4, 6, 8)}
        | {Fraction(n, 7) for n in (1, 2, 3, 4, 6, 8)}
        | {Fraction(n, 9) for n in (1, 2, 4, 8)}
        | {Fraction(n, 11) for n in (1, 2, 4)}
        | {Fraction(n, 13) for n in (1, 2, 4)}
        | {Fraction(1, n) for n in (10, 14, 18, 20, 28, 64)}
        | {Fraction(3, 10), Fraction(3, 14), Fraction(3, 20)}
        | {Fraction(n) for n in (18, 20, 24, 28, 32, 48, 64)}
    )


LENGTHS_QUARTERS = np.array(_lengths(), dtype=float)
_SHADES = np.arange(DIMMEST, 256, dtype=np.uint8)  # one for each length


def brightness(pixels: Pixels) -> NDArray[np.uint8]:
    """Each pixel's strongest channel; far quicker than ``max`` over so short an axis."""
    return np.maximum(np.maximum(pixels[..., RED], pixels[..., GREEN]), pixels[..., BLUE])


def shade(duration_quarters: Floats) -> NDArray[np.uint8]:
    """The brightness of the nearest length that has one."""
    return _SHADES[_nearest(LENGTHS_QUARTERS, duration_quarters)]


def shade_length(level: NDArray[np.uint8]) -> Floats:
    """The length, in quarters, that each brightness stands for."""
    return LENGTHS_QUARTERS[_nearest(_SHADES.astype(float), level)]


def _nearest(ascending: Floats, values: NDArray) -> NDArray[np.intp]:
    return np.searchsorted((ascending[:-1] + ascending[1:]) / 2, values)
