import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr

from musiclib.harmony.experiments.keys import key_distances, preludes
from musiclib.harmony.names import MODES
from musiclib.harmony.slices import transposed
from musiclib.harmony.storage import load_embedding
from training.harmony import prelude_slices

ours = load_embedding("ours")
shuffled = load_embedding("shuffled")


@pytest.mark.parametrize("mode", MODES)
def test_key_distances_follow_the_circle_of_fifths(mode):
    def centroid(piece, fifths):
        return ours.lookup(transposed(piece, 7 * fifths)).mean(axis=0)

    result = key_distances(ours, mode)
    by_hand = np.mean([cosine(centroid(each, 1), centroid(each, 4)) for each in preludes(mode)])
    assert result.distances[1, 4] == pytest.approx(by_hand, abs=1e-5)
    pairs = [(a, b) for a in range(12) for b in range(a)]
    steps = [min(a - b, 12 - a + b) for a, b in pairs]
    oracle = spearmanr([result.distances[pair] for pair in pairs], steps).statistic
    assert result.correlation == pytest.approx(oracle, abs=1e-3)
    assert result.correlation >= 0.97
    assert key_distances(shuffled, mode).correlation < 0.97
    for control in ("shuffled-within", "overlap", "overlap-fifths"):
        assert key_distances(control, mode).correlation >= result.correlation - 0.001


def test_the_shipped_slices_are_those_of_the_preludes(data):
    for key, piece in prelude_slices().items():
        assert preludes(key.mode)[key.sharps].tolist() == piece.tolist()


def test_a_lone_piece_is_a_list_of_one():
    piece = preludes("major")[0]
    lone, listed = (key_distances(ours, pieces=each).distances for each in (piece, [piece]))
    assert np.array_equal(lone, listed)
