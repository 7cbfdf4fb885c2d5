"""The experts whose predictions one mixer combines."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from musiclib.models.counts import CountTable, Floats32
from musiclib.models.line import Line
from musiclib.models.registry import Memory
from musiclib.models.viewpoints.system import FeatureTable, Predictions, ViewpointSystem
from musiclib.score.model import Ints


@dataclass(frozen=True)
class Experts:
    """A system's viewpoints with the chosen memories, and perhaps a pretrained ``network``.

    The network is given a line, the notes to predict and the alphabet.
    """

    system: ViewpointSystem
    memory: Memory = "both"
    network: Callable[[Line, slice, Ints], Predictions] | None = None

    @property
    def name(self) -> str:
        """What their shipped mixer is called."""
        return f"{'neural' if self.network else self.system.name} {self.memory}"

    def labels(self) -> list[tuple[str, str]]:
        """Each expert's name and what it learns from, in the order of ``predict``."""
        sources = ["training music"] * (self.memory != "short")
        sources += ["this tune"] * (self.memory != "long")
        labels = [(each.name, source) for source in sources for each in self.system.viewpoints]
        return labels + [("neural network", "folk tunes")] * bool(self.network)

    def first_weights(self) -> Floats32:
        """Where a mixer starts from. A network counts for about as much as all the viewpoints."""
        count = len(self.labels())
        if not self.network:
            return np.full(count, 1.5 / count, np.float32)
        return np.array([0.8 / count] * (count - 1) + [0.5], np.float32)

    def predict(
        self,
        table: CountTable,
        line: Line,
        features: FeatureTable,
        notes: slice,
        order: int,
        alphabet: Ints,
    ) -> Predictions:
        """The predictions of the long-term memories, the short-term ones, and the network."""
        long_term, recent = None if self.memory == "short" else table, self.memory != "long"
        found = [
            self.system.predict(features, notes, order, alphabet, table=long_term, recent=recent)
        ]
        if self.network:
            found.append(self.network(line, notes, alphabet))
        return Predictions.join(found, axis=2)
