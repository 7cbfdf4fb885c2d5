"""Principal component analysis, for drawing vectors on a map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, repr=False, eq=False)
class Projection:
    """The ``mean`` (dimensions,) of some points, and their ``components`` (count, dimensions)."""

    mean: NDArray
    components: NDArray

    def transform(self, points: NDArray) -> NDArray:
        """Project points onto the components.

        Parameters
        ----------
        points : ndarray, shape (points, dimensions)

        Returns
        -------
        ndarray, shape (points, count)
        """
        return (points - self.mean) @ self.components.T


def fit_pca(points: NDArray, *, count: int = 2) -> Projection:
    """Find the directions along which some points vary most.

    Parameters
    ----------
    points : ndarray, shape (points, dimensions)
    count : int
        How many components to keep. Those that too few points leave undefined are zero.

    Returns
    -------
    Projection

    Examples
    --------
    >>> points = np.array([[0.0, 0.0], [3.0, 4.0]])
    >>> abs(fit_pca(points, count=1).transform(points)).round(1).tolist()
    [[2.5], [2.5]]
    """
    mean = points.sum(axis=0) / max(len(points), 1)
    components = np.zeros((count, points.shape[1]), mean.dtype)
    if len(points) > 1:
        found = np.linalg.svd(points - mean, full_matrices=False)[2][: min(count, len(points) - 1)]
        components[: len(found)] = found
    return Projection(mean, components)
