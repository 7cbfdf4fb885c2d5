"""The experts whose predictions one mixer combines, and the cross-validation that trains it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from musiclib.models.counts import CountTable
from musiclib.models.line import Line
from musiclib.models.memo import Memo
from musiclib.models.registry import Memory
from musiclib.models.viewpoints.mixer import Array, TrainingBatch
from musiclib.models.viewpoints.system import FeatureTable, Predictions, ViewpointSystem
from musiclib.score.model import Ints

_INNER_FOLDS = 5
# A mixer learns little from more than this, which bounds the time and memory that it takes.
_MOST_NOTES_BY_CANDIDATES, _MOST_BLOCKS_A_PIECE = 300_000, 2


@dataclass(frozen=True)
class Piece:
    """A line, its features in one system, and a place for what need be worked out only once."""

    line: Line
    features: FeatureTable
    memo: Memo

    @classmethod
    def of(cls, line: Line, system: ViewpointSystem) -> Self:
        """A piece of which nothing is kept yet."""
        return cls(line, system.features(line), Memo())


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

    def first_weights(self) -> Array:
        """Where a mixer starts from. A network counts for about as much as all the viewpoints."""
        count = len(self.labels())
        if not self.network:
            return np.full(count, 1.5 / count, np.float32)
        return np.array([0.8 / count] * (count - 1) + [0.5], np.float32)

    def predict(
        self, table: CountTable, piece: Piece, notes: slice, order: int, alphabet: Ints
    ) -> Predictions:
        """The predictions of the long-term memories, the short-term ones, and the network."""
        long_term = self._from_training(table, piece, notes, order, alphabet)
        return Predictions.join(long_term + self._from_piece(piece, notes, order, alphabet), axis=1)

    def _from_training(
        self, table: CountTable, piece: Piece, notes: slice, order: int, alphabet: Ints
    ) -> list[Predictions]:
        if self.memory == "short":
            return []
        counts = self.system.long_term(table, piece.features, notes, order)
        return [self.system.distributions(counts, piece.features[notes], alphabet)]

    def _from_piece(
        self, piece: Piece, notes: slice, order: int, alphabet: Ints
    ) -> list[Predictions]:
        found = []
        if self.memory != "long":
            counts = self.system.short_term(piece.features, notes, order)
            found.append(self.system.distributions(counts, piece.features[notes], alphabet))
        return [*found, self.network(piece.line, notes, alphabet)] if self.network else found

    def held_out_batches(self, pieces: Sequence[Piece], order: int) -> Iterator[TrainingBatch]:
        """Batches for a mixer, from an inner cross-validation: no piece is predicted by itself.

        Its folds are runs of neighbouring pieces. So twins that the outer folds keep together stay
        together here, and the mixer does not learn to count on meeting one.
        """
        features = [each.features for each in pieces]
        alphabet = np.unique(np.concatenate([each.target for each in features]))

        def from_piece(piece: Piece, notes: slice) -> list[Predictions]:
            def work() -> list[Predictions]:
                return self._from_piece(piece, notes, order, alphabet)

            # These are large, so only the first is kept. Most folds have the same alphabet.
            settings = order, alphabet.tobytes()
            kept_settings, kept = piece.memo.get((self, notes.start), lambda: (settings, work()))
            return kept if kept_settings == settings else work()

        blocks = [each.blocks()[:_MOST_BLOCKS_A_PIECE] for each in features]
        sizes = np.cumsum(
            [min(len(f), own[-1].stop) for f, own in zip(features, blocks, strict=True)]
        )
        tested = max(int(np.sum(sizes * len(alphabet) <= _MOST_NOTES_BY_CANDIDATES)), 1)
        folds = math.ceil(_INNER_FOLDS * tested / len(pieces))  # each counts four fifths or more
        for test in np.array_split(np.arange(tested), min(folds, tested)):
            counted = features[: test[0]] + features[test[-1] + 1 :]
            table = self.system.count(FeatureTable.join(counted or [features[0][:0]]), order)
            predictions, targets = [], []
            for piece, notes in ((pieces[at], notes) for at in test for notes in blocks[at]):
                long_term = self._from_training(table, piece, notes, order, alphabet)
                predictions.append(Predictions.join(long_term + from_piece(piece, notes), axis=1))
                targets.append(alphabet.searchsorted(piece.features.target[notes]))
            yield Predictions.join(predictions), np.concatenate(targets)
