import numpy as np

from musiclib.harmony.chord_map import map_positions
from musiclib.harmony.experiments.analogy import (
    TRIADS,
)
from musiclib.harmony.storage import load_embedding

ours = load_embedding("ours")


def test_the_map_puts_major_triads_clockwise_in_fifths():
    x, y = map_positions(ours, TRIADS[:12]).T
    hours = np.arctan2(x, y) / (2 * np.pi) * 12
    assert (hours.round() % 12).tolist() == list(range(12))
