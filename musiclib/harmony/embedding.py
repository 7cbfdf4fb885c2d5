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
    """Scale vectors to length 1.

    Parameters
    ----------
    vectors : ndarray, shape (..., size)

    Returns
    -------
    ndarray, shape (..., size)
        A zero vector becomes NaN.
    """
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Neighbour:
    """A slice, its name, and its cosine distance from what was asked about."""

    slice: int
    name: str
    distance: float

    def __repr__(self) -> str:
        return f"<Neighbour {self.name}: {self.distance:.3f}>"


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """A vocabulary of slices, and a vector for each.

    Attributes
    ----------
    slices : ndarray of int, shape (words,)
        The vocabulary, commonest first.
    vectors : ndarray of float32, shape (words, size)
    counts : ndarray of int, shape (words,)
        How often each slice was seen in training.
    dummy : ndarray of float32, shape (size,)
        The vector that stood for every other slice in training; zero if none was left out.
    settings : EmbeddingSettings or None
        None for vectors that were not trained.
    pieces : int
        How many pieces it was trained on.

    Examples
    --------
    >>> from musiclib import load_embedding
    >>> load_embedding("paper").vectors.shape
    (500, 256)
    """

    slices: Ints
    vectors: Vectors
    counts: Ints
    dummy: Vectors
    settings: EmbeddingSettings | None = None
    pieces: int = 0

    def __repr__(self) -> str:
        return f"<Embedding: {self}>"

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
        """Tell whether each slice has a vector of its own.

        Parameters
        ----------
        slices : array of int

        Returns
        -------
        ndarray of bool, the shape of ``slices``
        """
        return self._rows[np.asarray(slices)] >= 0

    def coverage(self, slices: Ints) -> float:
        """Measure how much of a piece is in the vocabulary.

        Parameters
        ----------
        slices : ndarray of int, shape (beats,)

        Returns
        -------
        float
            The share of the sounding beats that have a vector of their own.
        """
        return float(self.knows(slices[slices != SILENCE]).mean())

    def lookup(self, slices: ArrayLike) -> Vectors:
        """Look up each slice's vector.

        Parameters
        ----------
        slices : array of int

        Returns
        -------
        ndarray, shape (..., size)
            Zero for a slice outside the vocabulary.
        """
        rows = self._rows[np.asarray(slices)]
        return self.vectors[rows] * (rows >= 0)[..., None]

    def directions(self, slices: ArrayLike) -> Vectors:
        """Look up each slice's unit vector.

        Parameters
        ----------
        slices : array of int

        Returns
        -------
        ndarray, shape (..., size)
            NaN for a slice outside the vocabulary.
        """
        rows = self._rows[np.asarray(slices)]
        return np.where((rows >= 0)[..., None], self.units[rows], np.float32("nan"))

    def require(self, chord: str | int) -> int:
        """Find the slice for a chord, and refuse it if it is outside the vocabulary.

        Parameters
        ----------
        chord : str or int
            A name such as ``"Am"``, or a slice.

        Returns
        -------
        int
        """
        slice_ = parse_chord(chord)
        if not self.knows(slice_):
            raise MusiclibError(
                f"This embedding has no vector for {chord_name(slice_)}, "
                "which was too rare in its training music."
            )
        return slice_

    def distance(self, first: str | int, second: str | int) -> float:
        """Measure the cosine distance between two chords.

        Parameters
        ----------
        first, second : str or int
            A name such as ``"Am"``, or a slice.

        Returns
        -------
        float
            From 0 to 2.

        Examples
        --------
        >>> from musiclib import load_embedding
        >>> round(load_embedding("overlap").distance("C", "Am"), 2)
        0.33
        """
        one, other = self.directions([self.require(first), self.require(second)])
        return float(1 - one @ other)

    def nearest(self, vector: Vectors, *, count: int, skip: ArrayLike = ()) -> list[Neighbour]:
        """Find the slices nearest to a vector.

        Parameters
        ----------
        vector : ndarray, shape (size,)
        count : int
        skip : int or array of int
            Slices to leave out.

        Returns
        -------
        list of Neighbour
            Nearest first. Of two that tie, the commoner comes first.
        """
        distances = 1 - self.units @ unit(vector)
        order = np.argsort(distances.round(6), kind="stable")
        order = order[~np.isin(self.slices[order], skip)][:count]
        return [
            Neighbour(int(slice_), chord_name(slice_), float(distance))
            for slice_, distance in zip(self.slices[order], distances[order], strict=True)
        ]

    def neighbours(self, chord: str | int, *, count: int = 10) -> list[Neighbour]:
        """Find the other slices nearest to a chord.

        Parameters
        ----------
        chord : str or int
            A name such as ``"Am"``, or a slice.
        count : int

        Returns
        -------
        list of Neighbour
            Nearest first.

        Examples
        --------
        >>> from musiclib import load_embedding
        >>> load_embedding("overlap").neighbours("G7", count=1)
        [<Neighbour G7+A: 0.106>]
        """
        slice_ = self.require(chord)
        return self.nearest(self.directions(slice_), count=count, skip=slice_)
