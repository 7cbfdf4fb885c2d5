"""A vector for each slice, and the cosine geometry that every experiment uses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from musiclib.errors import MusiclibError
from musiclib.harmony.names import chord_name, parse_chord
from musiclib.harmony.settings import EmbeddingSettings
from musiclib.harmony.slices import SILENCE, SLICE_COUNT
from musiclib.score.model import Ints

Vectors = NDArray[np.float32]


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors, along the last axis, scaled to length 1. A zero vector becomes NaN."""
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Neighbour:
    """A slice, its name, and its cosine distance from what was asked about."""

    slice: int
    name: str
    distance: float


@dataclass(frozen=True, eq=False)
class Embedding:
    """``vectors`` (words, size) for ``slices`` (words,), commonest first, with their ``counts``.

    ``dummy`` (size,) stood for every other slice in training, and is zero if none was left out.
    ``settings`` is None for vectors that were not trained.
    """

    slices: Ints
    vectors: Vectors
    counts: Ints
    dummy: Vectors
    settings: EmbeddingSettings | None = None
    pieces: int = 0

    def __str__(self) -> str:
        words, size = self.vectors.shape
        text = f"{words:,} slices in {size} dimensions"
        if self.settings:
            keys = "in all 12 keys" if self.settings.all_keys else "as written"
            text += f", from {self.pieces:,} piece{'s' * (self.pieces != 1)} {keys}"
        return text

    @cached_property
    def _rows(self) -> Ints:
        rows = np.full(SLICE_COUNT, -1)
        rows[self.slices] = np.arange(len(self.slices))
        return rows

    @cached_property
    def units(self) -> Vectors:
        """``vectors`` scaled to length 1."""
        return unit(self.vectors)

    def knows(self, slices: ArrayLike) -> NDArray[np.bool_]:
        """Whether each slice has a vector of its own."""
        return self._rows[np.asarray(slices)] >= 0

    def coverage(self, slices: Ints) -> float:
        """The share of the sounding beats that have a vector of their own."""
        return float(self.knows(slices[slices != SILENCE]).mean())

    def lookup(self, slices: ArrayLike) -> Vectors:
        """Each slice's vector, or zero if it has none of its own."""
        rows = self._rows[np.asarray(slices)]
        return self.vectors[rows] * (rows >= 0)[..., None]

    def directions(self, slices: ArrayLike) -> Vectors:
        """Each slice's unit vector, or NaN if it has none of its own."""
        rows = self._rows[np.asarray(slices)]
        return np.where((rows >= 0)[..., None], self.units[rows], np.float32("nan"))

    def require(self, chord: str | int) -> int:
        """The slice for a chord such as ``"Am"``, which must have a vector of its own."""
        slice_ = parse_chord(chord) if isinstance(chord, str) else chord
        if not self.knows(slice_):
            raise MusiclibError(
                f"This embedding has no vector for {chord_name(slice_)}, "
                "which was too rare in its training music."
            )
        return slice_

    def distance(self, first: str | int, second: str | int) -> float:
        """The cosine distance between two chords, from 0 to 2."""
        one, other = self.directions([self.require(first), self.require(second)])
        return float(1 - one @ other)

    def nearest(self, vector: Vectors, *, count: int, skip: ArrayLike = ()) -> list[Neighbour]:
        """The slices nearest to a vector, nearest first, other than those in ``skip``."""
        distances = 1 - self.units @ unit(vector)
        order = np.argsort(distances.round(6), kind="stable")
        order = order[~np.isin(self.slices[order], skip)][:count]
        return [
            Neighbour(int(slice_), chord_name(slice_), float(distance))
            for slice_, distance in zip(self.slices[order], distances[order], strict=True)
        ]

    def neighbours(self, chord: str | int, *, count: int = 10) -> list[Neighbour]:
        """The other slices nearest to a chord such as ``"G7"``."""
        slice_ = self.require(chord)
        return self.nearest(self.directions(slice_), count=count, skip=slice_)
