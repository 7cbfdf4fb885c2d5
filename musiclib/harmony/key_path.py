"""Following a piece through the keys, by which key's centroid its slices lie nearest."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.harmony.embedding import unit
from musiclib.harmony.experiments.keys import key_centroids, preludes
from musiclib.harmony.names import MODES, parse_chord
from musiclib.harmony.slices import beat_slices, transposed
from musiclib.harmony.storage import EmbeddingLike, load_embedding
from musiclib.score.model import Floats, Ints, Score
from musiclib.score.theory import Key
from musiclib.viterbi import viterbi

_CONTEXT_BEATS = 8  # on either side
_SWITCH_COST = 0.5  # a new key must gain this much cosine similarity, summed over its beats


@dataclass(frozen=True, repr=False)
class KeyPath:
    """The key that each beat of a piece lies nearest.

    Attributes
    ----------
    keys : tuple of Key
        The 24 keys in fifths from the flat side, each major key before its relative minor.
    similarity : ndarray, shape (beats, 24)
        The cosine similarity of the music around each beat to each key.
    path : ndarray of int, shape (beats,)
        The Viterbi path, as indices into ``keys``.
    """

    keys: tuple[Key, ...]
    similarity: Floats
    path: Ints

    def __repr__(self) -> str:
        return f"<KeyPath: {len(self.path):,} beats in {len(set(self.path.tolist()))} keys>"

    def spans(self) -> list[tuple[int, int, Key]]:
        """Group the beats by key.

        Returns
        -------
        list of (int, int, Key)
            For each passage in one key: its first beat, the beat after its last, and the key.
        """
        starts = np.flatnonzero(np.diff(self.path, prepend=-1)).tolist()
        ends = [*starts[1:], len(self.path)]
        return [(a, b, self.keys[self.path[a]]) for a, b in zip(starts, ends, strict=True)]


def key_path(
    embedding: EmbeddingLike,
    slices: Ints | Sequence[int | str] | Score | StrPath,
    *,
    near_sharps: int = 0,
) -> KeyPath:
    """Follow a piece through the keys.

    The slices around each beat are compared with the centroid, in each of the 24 keys, of the
    preludes of the Well-Tempered Clavier I.

    Parameters
    ----------
    embedding : Embedding, name or path
        As ``load_embedding`` takes it.
    slices : sequence of int or str, Score or path
        A slice or a chord name for each beat, or a piece to cut into slices.
    near_sharps : int
        The signature on which the keys are centred, and by which they are spelled.

    Returns
    -------
    KeyPath

    Examples
    --------
    >>> print(key_path("ours", ["G", "C", "D7", "G"]).spans()[0][2])
    G major
    """
    embedding = load_embedding(embedding)
    if isinstance(slices, Score | str | os.PathLike):
        slices = beat_slices(slices)
    slices = np.array([parse_chord(each) for each in slices], np.int64)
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
    window = np.hanning(2 * _CONTEXT_BEATS + 1)
    around = np.transpose([np.convolve(each, window) for each in beats.T])
    around = around[_CONTEXT_BEATS:-_CONTEXT_BEATS]
    similarity = np.nan_to_num(unit(around) @ unit(centroids @ basis).T)
    return KeyPath(keys, similarity, viterbi(similarity, switch_cost=_SWITCH_COST))
