"""Nested cross-validation that counts the music once, and subtracts whatever is held out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from musiclib.models.counts import CountTable
from musiclib.models.line import Line
from musiclib.models.memo import Memo
from musiclib.models.viewpoints.experts import Experts
from musiclib.models.viewpoints.mixer import ExpertMixer, TrainingBatch, shipped_mixer
from musiclib.models.viewpoints.system import FeatureTable, Predictions
from musiclib.score.model import Ints

_MOST_MIXERS = 5
_LEAST_PARTS = 10
_FINE_TUNING_EPOCHS = 3
# A mixer learns little from more than this, which bounds the time and memory that it takes.
_MOST_NOTES_BY_CANDIDATES, _MOST_NOTES_A_PIECE = 300_000, 256


class CrossValidation:
    """The counts and the mixer for each fold, neither of which has seen that fold's pieces.

    A mixer is trained on predictions of the other folds, which are cut into parts. Each part is
    predicted without its own counts. Parts are runs of neighbouring pieces, so twins that share a
    fold share a part too, and the mixer does not learn to count on meeting one.
    """

    def __init__(
        self, experts: Experts, lines: Sequence[Line], folds: Sequence[Sequence[int]], order: int
    ):
        self._experts, self._lines, self._order = experts, lines, order
        system, cuts = experts.system, math.ceil(_LEAST_PARTS / len(folds))
        self._features = [system.features(each) for each in lines]
        self._alphabet = np.unique(np.concatenate([each.target for each in self._features]))
        self._table = system.count(self._features, order)
        parts = [np.array_split(fold, min(cuts, len(fold))) for fold in folds]
        self._parts = list(chain.from_iterable(parts))
        self._fold_of_part = np.repeat(np.arange(len(folds)), [len(each) for each in parts])
        self._shares = [
            self._table.share_of(system.count([self._features[at] for at in part], order))
            for part in self._parts
        ]
        self._memo = Memo()

    def fits(self) -> Iterator[tuple[CountTable, ExpertMixer]]:
        """Each fold's in turn. Neighbouring folds may share a mixer, which has seen neither."""
        folds = np.unique(self._fold_of_part)
        for group in np.array_split(folds, min(_MOST_MIXERS, len(folds))):
            mixer = self._mixer(np.isin(self._fold_of_part, group))
            for fold in group:
                yield self._without(self._fold_of_part == fold), mixer

    def _without(self, parts: NDArray[np.bool_]) -> CountTable:
        return self._table.without(compress(self._shares, parts))

    def _mixer(self, held_out: NDArray[np.bool_]) -> ExpertMixer:
        batches = list(self._batches(held_out))
        if self._experts.network:  # It is pretrained anyway, so its mixer is only fine-tuned.
            return shipped_mixer(self._experts.name).trained(batches, epochs=_FINE_TUNING_EPOCHS)
        return ExpertMixer.fit(batches, self._experts.first_weights())

    def _batches(self, held_out: NDArray[np.bool_]) -> Iterator[TrainingBatch]:
        """A batch for each of the other parts, until there are enough notes."""
        room = _MOST_NOTES_BY_CANDIDATES // len(self._alphabet)
        for part in np.flatnonzero(~held_out):
            pieces = self._parts[part]
            sizes = np.minimum([len(self._features[at]) for at in pieces], _MOST_NOTES_A_PIECE)
            table = self._without(held_out | (np.arange(len(held_out)) == part))
            yield self._batch(table, pieces[np.cumsum(sizes) - sizes < room])
            if (room := room - sizes.sum()) <= 0:
                return

    def _batch(self, table: CountTable, pieces: Ints) -> TrainingBatch:
        system, alphabet = self._experts.system, self._alphabet
        notes = FeatureTable.join([self._features[at][:_MOST_NOTES_A_PIECE] for at in pieces])
        long_term = (
            system.predict(notes, block, self._order, alphabet, table=table, recent=False)
            for block in notes.blocks()
        )
        own = (self._memo.get(at, partial(self._from_piece, at)) for at in pieces)
        # This is the largest thing in memory, so it is filled in place.
        batch = Predictions.empty(len(notes), len(alphabet), len(self._experts.labels()))
        batch.fill(long_term, slice(len(system.viewpoints)))
        batch.fill(own, slice(len(system.viewpoints), None))
        return batch, alphabet.searchsorted(notes.target)

    def _from_piece(self, piece: int) -> Predictions:
        """What no fold changes: the short-term memories, and any network."""
        experts, notes = replace(self._experts, memory="short"), slice(0, _MOST_NOTES_A_PIECE)
        line, features = self._lines[piece], self._features[piece]
        found = experts.predict(self._table, line, features, notes, self._order, self._alphabet)
        return replace(found, log_ratio=found.log_ratio.astype(np.float16))  # to keep it small
