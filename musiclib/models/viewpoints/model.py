"""The viewpoint systems for rhythm and for pitch, fitted and mixed as one ``MelodyModel``."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from musiclib.models.backoff import trace_backoff
from musiclib.models.folds import split_folds
from musiclib.models.jobs import Memo, with_checkpoints
from musiclib.models.line import Line
from musiclib.models.protocol import Contribution, Reasons
from musiclib.models.viewpoints.mixer import ExpertMixer, TrainingBatch, shipped_mixer
from musiclib.models.viewpoints.system import (
    ESCAPE,
    PITCH_SYSTEM,
    RHYTHM_SYSTEM,
    FeatureTable,
    Predictions,
    ViewpointSystem,
)
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

_INNER_FOLDS = 5
_BLOCKS_A_FOLD = 40  # the mixer learns little from more
_MEMORIES = ("training music", "this tune")  # long-term, and then short-term

# Cross-validation fits the same lines once a fold. What does not depend on the fold is kept for
# as long as the line itself is.
_per_line: WeakKeyDictionary[Line, Memo] = WeakKeyDictionary()


class FittedSystem:
    """A viewpoint system with its long-term counts and its mixer."""

    def __init__(
        self, system: ViewpointSystem, lines: Sequence[Line], max_order: int, *, pretrained: bool
    ):
        memos = [Memo() if pretrained else _per_line.setdefault(each, Memo()) for each in lines]
        pieces = [
            memo.get(system, partial(system.features, line))
            for line, memo in with_checkpoints(zip(lines, memos, strict=True))
        ]
        self.system = system
        self.targets = [each.target for each in pieces]
        self.table = system.count(FeatureTable.join(pieces), max_order)
        self.mixer = (
            shipped_mixer(system.name)
            if pretrained
            else ExpertMixer.fit(list(_held_out_batches(system, pieces, memos, max_order)))
        )

    def predict(self, line: Line, order: int, alphabet: Ints, first: int) -> Floats:
        """The mixed distribution of each of the system's targets from number ``first`` on."""
        piece = self.system.features(line)
        blocks = [
            self.mixer.mix(self.system.predict(self.table, piece, notes, order, alphabet))
            for notes in piece.blocks(first)
        ]
        return np.concatenate([np.empty((0, len(alphabet))), *blocks])


def _held_out_batches(
    system: ViewpointSystem, pieces: list[FeatureTable], memos: list[Memo], order: int
) -> Iterator[TrainingBatch]:
    """Batches for the mixer, from an inner cross-validation: no piece is predicted by itself."""
    alphabet = np.unique(np.concatenate([each.target for each in pieces]))

    def short_term(at: int, notes: slice) -> Predictions:
        def work() -> Predictions:
            counts = system.short_term(pieces[at], notes, order)
            return system.distributions(counts, pieces[at][notes], alphabet)

        # These are large, so only the first is kept. Most folds have the same alphabet.
        settings = order, alphabet.tobytes()
        kept_settings, kept = memos[at].get((system, notes.start), lambda: (settings, work()))
        return kept if kept_settings == settings else work()

    for training, test in split_folds([[at] for at in range(len(pieces))], _INNER_FOLDS):
        counted = FeatureTable.join([pieces[at] for at in training] or [pieces[0][:0]])
        table = system.count(counted, order)
        blocks = ((at, notes) for at in test for notes in pieces[at].blocks())
        predictions, targets = [], []
        for at, notes in islice(blocks, _BLOCKS_A_FOLD):
            counts = system.long_term(table, pieces[at], notes, order)
            long_term = system.distributions(counts, pieces[at][notes], alphabet)
            predictions.append(Predictions.join([long_term, short_term(at, notes)], axis=1))
            targets.append(alphabet.searchsorted(pieces[at].target[notes]))
        yield Predictions.join(predictions), np.concatenate(targets)


class ViewpointModel:
    """One system predicts the rhythm, and one the pitch given the rhythm. A ``MelodyModel``."""

    def __init__(self, lines: Sequence[Line], max_order: int, pretrained: bool):
        self._lines, self._max_order, self._pretrained = lines, max_order, pretrained
        self._fitted = Memo()

    @classmethod
    def fit(cls, lines: Sequence[Line], *, max_order: int, pretrained: bool = True) -> Self:
        return cls(lines, max_order, pretrained)

    def _system(self, system: ViewpointSystem) -> FittedSystem:
        """Each is fitted when first used, since a measure of pitch has no use for the other."""
        return self._fitted.get(
            system,
            lambda: FittedSystem(system, self._lines, self._max_order, pretrained=self._pretrained),
        )

    def predict_rhythms(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        return self._system(RHYTHM_SYSTEM).predict(line, order, alphabet, first)

    def predict_symbols(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        first_note = int(np.count_nonzero(line.symbol[:first] != REST))
        return self._system(PITCH_SYSTEM).predict(line, order, alphabet, first_note)

    def explain(self, line: Line, *, order: int, alphabet: Ints) -> Reasons:
        """The back-off is that of the first viewpoint, which is pitch itself."""
        if line.symbol[-1] == REST:
            return Reasons()
        fitted, piece = self._system(PITCH_SYSTEM), PITCH_SYSTEM.features(line)
        last = slice(len(piece) - 1, len(piece))
        counts = PITCH_SYSTEM.long_term(fitted.table, piece, last, order)
        events = np.flatnonzero(line.symbol != REST)
        reasons = trace_backoff(counts, ESCAPE, piece.target, fitted.targets, note_events=events)
        if line.symbol[-1] not in alphabet:
            return reasons

        predictions = PITCH_SYSTEM.predict(fitted.table, piece, last, order, alphabet)
        log_ratios = predictions.log_ratio[0]
        own = log_ratios[:, alphabet.searchsorted(line.symbol[-1])]
        logits = fitted.mixer.expert_weights(predictions)[0] * (own - log_ratios.mean(axis=1))
        probability = np.exp(own) / len(alphabet)
        experts = [(each.name, memory) for memory in _MEMORIES for each in PITCH_SYSTEM.viewpoints]
        contributions = tuple(
            Contribution(name, memory, float(probability[at]), float(logits[at]))
            for at, (name, memory) in sorted(enumerate(experts), key=lambda each: -logits[each[0]])
        )
        return replace(reasons, contributions=contributions)
