"""Nested cross-validation that counts the music once, and subtracts whatever is held out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from musiclib.models.counts import CountTable
from musiclib.models.line import Line
from musiclib.models.viewpoints.experts import Experts
from musiclib.models.viewpoints.mixer import ExpertMixer, TrainingBatch, shipped_mixer
from musiclib.models.viewpoints.system import FeatureTable, Predictions

_MOST_MIXERS = 5
_LEAST_PARTS = 10
_FINE_TUNING_EPOCHS = 3
_BLOCK_NOTES = 48  # whose long-term counts fit in the processor's cache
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
        self._kept: dict[tuple[int, ...], Predictions] = {}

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
        chosen = self._training_pieces(held_out)
        if len(chosen) < np.count_nonzero(~held_out):  # Not all would fit, so keep only these.
            self._kept = {key: each for key, each in self._kept.items() if key in chosen.values()}
        parts = np.arange(len(held_out))
        batches = [
            self._batch(self._without(held_out | (parts == part)), pieces)
            for part, pieces in chosen.items()
        ]
        if self._experts.network:  # It is pretrained anyway, so its mixer is only fine-tuned.
            return shipped_mixer(self._experts.name).trained(batches, epochs=_FINE_TUNING_EPOCHS)
        return ExpertMixer.fit(batches, self._experts.first_weights())

    def _training_pieces(self, held_out: NDArray[np.bool_]) -> dict[int, tuple[int, ...]]:
        """The pieces to predict in each of the other parts, until there are enough notes."""
        chosen, room = {}, _MOST_NOTES_BY_CANDIDATES // len(self._alphabet)
        for part in np.flatnonzero(~held_out).tolist():
            pieces = self._parts[part]
            sizes = np.minimum([len(self._features[at]) for at in pieces], _MOST_NOTES_A_PIECE)
            chosen[part] = tuple(pieces[np.cumsum(sizes) - sizes < room].tolist())
            if (room := room - sizes.sum()) <= 0:
                break
        return chosen

    def _batch(self, table: CountTable, pieces: tuple[int, ...]) -> TrainingBatch:
        """These pieces' predictions, which overwrite the last that were made of them.

        Only the long-term memories depend on what is held out, so the others predict only once.
        """
        system, order, alphabet = self._experts.system, self._order, self._alphabet
        first = slice(0, _MOST_NOTES_A_PIECE)
        notes = FeatureTable.join([self._features[at][first] for at in pieces])
        if pieces not in self._kept:
            others = replace(self._experts, memory="short")
            own = (
                others.predict(table, self._lines[at], self._features[at], first, order, alphabet)
                for at in pieces
            )
            kept = Predictions.empty(len(notes), len(alphabet), len(self._experts.labels()))
            kept.fill(own, slice(len(system.viewpoints), None))
            self._kept[pieces] = kept
        long_term = (
            system.predict(notes, block, order, alphabet, table=table, recent=False)
            for block in notes.blocks(size=_BLOCK_NOTES)
        )
        self._kept[pieces].fill(long_term, slice(len(system.viewpoints)))
        return self._kept[pieces], alphabet.searchsorted(notes.target)
