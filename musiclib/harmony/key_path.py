"""Following a piece through the keys, by which key's centroid its slices lie nearest."""

from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.embedding import Embedding, unit
from musiclib.harmony.experiments.keys import MODES, key_centroids, preludes
from musiclib.harmony.slices import transposed
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Key
from musiclib.viterbi import viterbi

_REACH_BEATS = 8
_CHANGE_COST = 0.5  # in beats of perfect fit: a new key must gain this much to be named


@dataclass(frozen=True)
class KeyPath:
    """The cosine ``similarity`` (beats, 24) to each of the ``keys``, and the ``path`` through.

    The keys run in fifths from the flat side, each major key before its relative minor.
    """

    keys: tuple[Key, ...]
    similarity: Floats
    path: Ints

    def spans(self) -> list[tuple[int, int, Key]]:
        """Each stay in a key: its first beat, the beat after its last, and the key."""
        starts = np.flatnonzero(np.diff(self.path, prepend=-1)).tolist()
        ends = [*starts[1:], len(self.path)]
        return [(a, b, self.keys[self.path[a]]) for a, b in zip(starts, ends, strict=True)]


def key_path(embedding: Embedding, slices: Ints, *, near_sharps: int = 0) -> KeyPath:
    """Compare the slices round each beat with the preludes' centroid in each of the 24 keys.

    The keys are centred on the signature ``near_sharps``, and spelled to suit it.
    """
    if not slices.any():
        raise MusiclibError("There are no notes to follow.")
    signatures = [
        each - 12 * (each > 7) + 12 * (each < -7)
        for each in range(near_sharps - 5, near_sharps + 7)
    ]
    keys = tuple(Key(sharps, mode) for sharps in signatures for mode in MODES)
    # A vector's mean over the 12 keys tells texture and style, not key, so it is taken away.
    by_mode = {mode: key_centroids(embedding, preludes(mode)).mean(axis=0) for mode in MODES}
    centroids = np.array(
        [by_mode[key.mode][key.sharps] - by_mode[key.mode].mean(axis=0) for key in keys]
    )
    distinct, index = np.unique(slices, return_inverse=True)
    everywhere = sum(embedding.lookup(transposed(distinct, up)) for up in range(12)) / 12
    vectors = (embedding.lookup(distinct) - everywhere) * embedding.knows(distinct)[:, None]
    basis = np.linalg.svd(centroids, full_matrices=False)[2].T  # 24 dimensions hold all the keys
    beats = (vectors @ basis)[index]
    window = np.hanning(2 * _REACH_BEATS + 1)
    around = np.transpose([np.convolve(each, window) for each in beats.T])
    around = around[_REACH_BEATS:-_REACH_BEATS]
    similarity = np.nan_to_num(unit(around) @ unit(centroids @ basis).T)
    return KeyPath(keys, similarity, viterbi(similarity, switch_cost=_CHANGE_COST))
