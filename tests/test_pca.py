import numpy as np
import pytest

from musiclib.pca import fit_pca


def test_the_components_hold_the_largest_variances():
    random = np.random.default_rng(0)
    points = random.normal(size=(200, 6)) @ random.normal(size=(6, 6)) + 5
    placed = fit_pca(points).transform(points)
    largest = np.linalg.eigvalsh(np.cov(points.T))[::-1][:2]
    assert np.cov(placed.T) == pytest.approx(np.diag(largest))
    assert placed.mean(axis=0) == pytest.approx([0, 0])


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_points_put_everything_at_the_origin(count):
    assert fit_pca(np.ones((count, 3))).transform(np.eye(3)).tolist() == [[0, 0]] * 3
