"""How close a chosen line is to the known melody."""

import numpy as np

from musiclib.score.model import Ints, Score
from training.melody.pieces import note_keys


def f1(score: Score, chosen: Ints) -> float:
    """The F1 over onset and pitch of these notes, against those that ``sung`` marks."""
    keys = note_keys(score)
    found, true = np.unique(keys[chosen]), np.unique(keys[score.sung])
    return 2 * len(np.intersect1d(found, true)) / (len(found) + len(true))
