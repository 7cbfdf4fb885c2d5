"""The viewpoint systems for rhythm and for pitch, fitted and mixed as one ``MelodyModel``."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Self
from weakref import WeakValueDictionary

import numpy as np

from musiclib.models.backoff import trace_backoff
from musiclib.models.counts import CountTable
from musiclib.models.folds import outside
from musiclib.models.line import Line
from musiclib.models.memo import Memo
from musiclib.models.protocol import Contribution, Reasons
from musiclib.models.registry import Memory
from musiclib.models.viewpoints.cross_validation import CrossValidation
from musiclib.models.viewpoints.experts import Experts
from musiclib.models.viewpoints.mixer import ExpertMixer, shipped_mixer
from musiclib.models.viewpoints.system import (
    ESCAPE,
    PITCH_SYSTEM,
    RHYTHM_SYSTEM,
    ViewpointSystem,
)
from musiclib.progress import with_checkpoints
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

# The viewpoint and neural models of the same lines share their count tables, while either lives.
_shared_tables: WeakValueDictionary[Hashable, Memo] = WeakValueDictionary()


class ViewpointModel:
    """One system predicts the rhythm, and one the pitch given the rhythm. A ``MelodyModel``.

    Each is counted when first used, since a measure of pitch has no use for the other.
    """

    _pitch, _rhythm = Experts(PITCH_SYSTEM), Experts(RHYTHM_SYSTEM)

    def __init__(self, lines: Sequence[Line], max_order: int, tables: Memo):
        self._lines, self._max_order, self._tables = lines, max_order, tables
        self._own_mixers: dict[Experts, ExpertMixer] = {}

    @classmethod
    def fit(cls, lines: Sequence[Line], *, max_order: int) -> Self:
        return cls(lines, max_order, _shared_tables.setdefault((max_order, *lines), Memo()))

    @classmethod
    def fit_folds(
        cls, lines: Sequence[Line], folds: Sequence[Sequence[int]], *, max_order: int
    ) -> Iterator[Self]:
        fits = CrossValidation(cls._pitch, lines, folds, max_order).fits()
        for fold, (table, mixer) in zip(folds, fits, strict=True):
            model = cls(outside(fold, lines), max_order, Memo({PITCH_SYSTEM: table}))
            model._own_mixers[cls._pitch] = mixer
            yield model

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
        table, features = self._table(PITCH_SYSTEM), PITCH_SYSTEM.features(line)
        events = np.flatnonzero(line.symbol != REST)
        last = slice(len(events) - 1, len(events))
        counts = table.continuations(PITCH_SYSTEM.contexts(features, order).since(last.start))
        training = [each.note_symbols for each in self._lines]
        reasons = trace_backoff(counts, ESCAPE, line.note_symbols, training, note_events=events)
        if line.symbol[-1] not in alphabet:
            return reasons

        predictions = self._pitch.predict(table, line, features, last, order, alphabet)
        log_ratios = predictions.log_ratio[0].T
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
        features = experts.system.features(line)
        blocks = [
            mixer.mix(experts.predict(table, line, features, notes, order, alphabet))
            for notes in features.blocks(first)
        ]
        return np.concatenate([np.empty((0, len(alphabet))), *blocks])

    def _table(self, system: ViewpointSystem) -> CountTable:
        features = (system.features(each) for each in with_checkpoints(self._lines))
        return self._tables.get(system, lambda: system.count(list(features), self._max_order))

    def _mixer(self, experts: Experts) -> ExpertMixer:
        return self._own_mixers.get(experts) or shipped_mixer(experts.name)
