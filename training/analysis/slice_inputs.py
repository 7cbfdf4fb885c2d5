"""Other inputs for the analysis network, to ask whether word2vec's vectors help it.

The network sees each beat from each of the twelve pitch classes. So each gets the beat's slice,
transposed to make that pitch class C, either as twelve bits or as that slice's vector.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from musiclib.harmony.slices import HOLDS, SLICE_COUNT, beat_slices, transposed
from musiclib.harmony.storage import load_embedding
from musiclib.score.model import Score


class PitchClasses:
    """The slice's pitch classes, on or off."""

    def __init__(self, score: Score) -> None:
        self._slices = transposed(beat_slices(score)[:, None], -np.arange(12))

    def __len__(self) -> int:
        return len(self._slices)

    def window(self, start: int, stop: int) -> NDArray[np.float32]:
        return HOLDS[self._slices[start:stop]].astype(np.float32)


class Word2vec(PitchClasses):
    """The slice's vector in our embedding."""

    def window(self, start: int, stop: int) -> NDArray[np.float32]:
        return _standardized_vectors()[self._slices[start:stop]]


@cache
def _standardized_vectors() -> NDArray[np.float32]:
    """Each slice's vector, centred, and scaled to vary about as much as a pitch class's bit."""
    embedding = load_embedding("ours")
    centred = embedding.vectors - np.average(embedding.vectors, axis=0, weights=embedding.counts)
    deviation = np.sqrt(np.average(centred**2, axis=0, weights=embedding.counts).mean())
    table = np.zeros((SLICE_COUNT, centred.shape[1]), np.float32)
    table[embedding.slices] = centred / (2 * deviation)
    return table
