"""The viewpoint systems for rhythm and for pitch, fitted and mixed as one ``MelodyModel``."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from musiclib.models.backoff import trace_backoff
from musiclib.models.counts import CountTable
from musiclib.models.line import Line
from musiclib.models.memo import Memo
from musiclib.models.protocol import Contribution, Reasons
from musiclib.models.registry import Memory
from musiclib.models.viewpoints.experts import Experts, Piece
from musiclib.models.viewpoints.mixer import ExpertMixer, shipped_mixer
from musiclib.models.viewpoints.system import (
    ESCAPE,
    PITCH_SYSTEM,
    RHYTHM_SYSTEM,
    FeatureTable,
    ViewpointSystem,
)
from musiclib.progress import with_checkpoints
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

_TUNING_EPOCHS = 3

# Cross-validation fits the same lines once a fold. What does not depend on the fold is kept for
# as long as the line itself is.
_per_line: WeakKeyDictionary[Line, Memo] = WeakKeyDictionary()


class ViewpointModel:
    """One system predicts the rhythm, and one the pitch given the rhythm. A ``MelodyModel``.

    Each is counted when first used, since a measure of pitch has no use for the other.
    """

    _pitch, _rhythm = Experts(PITCH_SYSTEM), Experts(RHYTHM_SYSTEM)

    def __init__(self, lines: Sequence[Line], max_order: int, pretrained: bool):
        self._lines, self._max_order, self._pretrained = lines, max_order, pretrained
        self._fitted = Memo()

    @classmethod
    def fit(cls, lines: Sequence[Line], *, max_order: int, pretrained: bool = True) -> Self:
        return cls(lines, max_order, pretrained)

    def with_memory(self, memory: Memory) -> Self:
        other = copy(self)
        other._pitch = replace(self._pitch, memory=memory)
        other._rhythm = replace(self._rhythm, memory=memory)
        return other

    def predict_rhythms(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        return self._predict(self._rhythm, line, order, alphabet, first)

    def predict_symbols(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        first_note = int(np.count_nonzero(line.symbol[:first] != REST))
        return self._predict(self._pitch, line, order, alphabet, first_note)

    def explain(self, line: Line, *, order: int, alphabet: Ints) -> Reasons:
        """The back-off is that of the first viewpoint, which is pitch itself."""
        if line.symbol[-1] == REST:
            return Reasons()
        table, piece = self._table(PITCH_SYSTEM), Piece.of(line, PITCH_SYSTEM)
        events = np.flatnonzero(line.symbol != REST)
        last = slice(len(events) - 1, len(events))
        counts = PITCH_SYSTEM.long_term(table, piece.features, last, order)
        training = [each.note_symbols for each in self._lines]
        reasons = trace_backoff(counts, ESCAPE, line.note_symbols, training, note_events=events)
        if line.symbol[-1] not in alphabet:
            return reasons

        predictions = self._pitch.predict(table, piece, last, order, alphabet)
        log_ratios = predictions.log_ratio[0]
        own = log_ratios[:, alphabet.searchsorted(line.symbol[-1])]
        weights = self._mixer(self._pitch).expert_weights(predictions)[0]
        logits = weights * (own - log_ratios.mean(axis=1))
        probability = np.exp(own) / len(alphabet)
        labels = self._pitch.labels()
        contributions = tuple(
            Contribution(labels[at][0], labels[at][1], float(probability[at]), float(logits[at]))
            for at in np.argsort(-logits, kind="stable").tolist()
        )
        return replace(reasons, contributions=contributions)

    def _predict(
        self, experts: Experts, line: Line, order: int, alphabet: Ints, first: int
    ) -> Floats:
        """The mixed distribution of each of the system's targets from number ``first`` on."""
        mixer, table = self._mixer(experts), self._table(experts.system)
        piece = Piece.of(line, experts.system)
        blocks = [
            mixer.mix(experts.predict(table, piece, notes, order, alphabet))
            for notes in piece.features.blocks(first)
        ]
        return np.concatenate([np.empty((0, len(alphabet))), *blocks])

    def _pieces(self, system: ViewpointSystem) -> list[Piece]:
        pieces = []
        for line in with_checkpoints(self._lines):
            memo = Memo() if self._pretrained else _per_line.setdefault(line, Memo())
            pieces.append(Piece(line, memo.get(system, partial(system.features, line)), memo))
        return pieces

    def _table(self, system: ViewpointSystem) -> CountTable:
        def count() -> CountTable:
            features = FeatureTable.join([each.features for each in self._pieces(system)])
            return system.count(features, self._max_order)

        return self._fitted.get(system, count)

    def _mixer(self, experts: Experts) -> ExpertMixer:
        def fit() -> ExpertMixer:
            batches = experts.held_out_batches(self._pieces(experts.system), self._max_order)
            if experts.network:  # It is pretrained anyway, so its mixer is only fine-tuned.
                return shipped_mixer(experts.name).trained(list(batches), epochs=_TUNING_EPOCHS)
            return ExpertMixer.fit(list(batches), experts.first_weights())

        return shipped_mixer(experts.name) if self._pretrained else self._fitted.get(experts, fit)
