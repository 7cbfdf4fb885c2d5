"""Every experiment on one embedding, each run when it is first asked for."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import (
    PROGRESSIONS,
    AnalogyAccuracy,
    analogy_accuracy,
    progression_angles,
)
from musiclib.harmony.experiments.chords import ChordDistances, chord_distances
from musiclib.harmony.experiments.keys import KeyDistances, key_distances, preludes
from musiclib.harmony.names import MODES
from musiclib.harmony.storage import CONTROLS, LABELS, load_embedding
from musiclib.score.model import Floats
from musiclib.score.theory import Mode


@dataclass(frozen=True, eq=False)
class Experiments:
    """An embedding, what to call it, and its results."""

    embedding: Embedding
    label: str = "Yours"

    @cached_property
    def chords(self) -> dict[Mode, ChordDistances]:
        """Distances from the tonic to each triad."""
        return {mode: chord_distances(self.embedding, mode) for mode in MODES}

    @cached_property
    def keys(self) -> dict[Mode, KeyDistances]:
        """Distances between the preludes' centroids in different keys."""
        return {mode: key_distances(self.embedding, mode) for mode in MODES}

    @cached_property
    def angles(self) -> dict[str, Floats]:
        """Angles between each progression's vectors in different keys."""
        return {name: progression_angles(self.embedding, name) for name in PROGRESSIONS}

    @cached_property
    def analogies(self) -> AnalogyAccuracy:
        """How many analogies adding and rotating solve."""
        return analogy_accuracy(self.embedding)

    @cached_property
    def coverage(self) -> float:
        """The share of the preludes' beats that have a vector of their own."""
        return self.embedding.coverage(np.concatenate(preludes("major") + preludes("minor")))


@cache
def shipped_experiments(name: str) -> Experiments:
    """Get the experiments on an embedding that ships. Their results are computed once.

    Parameters
    ----------
    name : str
        A key of ``LABELS``.

    Returns
    -------
    Experiments
    """
    return Experiments(load_embedding(name), LABELS[name])


def with_controls(subject: Experiments) -> list[Experiments]:
    """List an embedding with the controls that it is compared with.

    Returns
    -------
    list of Experiments
        The subject, and then each of ``CONTROLS``.
    """
    return [subject, *map(shipped_experiments, CONTROLS)]
