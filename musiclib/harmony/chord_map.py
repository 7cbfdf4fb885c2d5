"""Flattening an embedding to a map."""

import numpy as np

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.names import TRIADS, parse_chord
from musiclib.pca import fit_pca
from musiclib.score.model import Floats, Ints


def map_positions(embedding: Embedding, slices: Ints) -> Floats:
    """Place slices on the first two principal components of the 24 triads.

    The analysis is not told about fifths. The plane is then turned to put C major at the top, and
    G major to its right.

    Parameters
    ----------
    embedding : Embedding
    slices : ndarray of int, shape (slices,)

    Returns
    -------
    ndarray, shape (slices, 2)
    """
    triads = TRIADS[embedding.knows(TRIADS)]
    anchors = embedding.directions(triads) if len(triads) > 2 else embedding.units
    plane = fit_pca(anchors)

    def place(some: Ints | list[int]) -> np.ndarray:
        return plane.transform(embedding.directions(some)) @ [1, 1j]

    points = place(slices)
    c_major, g_major = place([parse_chord("C"), parse_chord("G")])
    if abs(c_major * g_major) > 0:
        turn = 1j * abs(c_major) / c_major
        points = points * turn if (g_major * turn).real > 0 else -np.conj(points * turn)
    return np.column_stack([points.real, points.imag])
