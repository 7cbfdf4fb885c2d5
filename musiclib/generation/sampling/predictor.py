"""Asking a fitted model about the event after a draft."""

from typing import NamedTuple

import numpy as np

from musiclib.generation.grid import Grid
from musiclib.generation.repertoire import FittedModel
from musiclib.generation.sampling.draft import Draft
from musiclib.generation.sampling.rhythm import Distribution
from musiclib.models.line import PITCHES, Line
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

_CONTEXT_EVENTS = 128  # the model sees at least this many, and under twice as many
_UNCHOSEN = 0  # stands for the last symbol, before it is drawn
_KEPT_PREDICTIONS = 256


class Prediction(NamedTuple):
    """What the model saw, and its probability for each of the 128 pitches as the last."""

    line: Line
    probabilities: Floats


class Predictor:
    """A model at one order. It keeps its latest answers, since a search asks again."""

    def __init__(self, fitted: FittedModel, order: int, grid: Grid):
        self.order, self._fitted, self._grid = order, fitted, grid
        self._kept: dict[tuple[int, ...], Prediction] = {}

    def line(self, draft: Draft, length: int = 0) -> Line:
        """What the model sees: the latest events, and one more whose symbol is not yet chosen."""
        first = _first_seen(draft)
        symbols, onsets = [*draft.symbols[first:], _UNCHOSEN], [*draft.onsets[first:], draft.end]
        return self._grid.line(symbols, onsets, draft.end + length)

    def alphabet(self, line: Line) -> Ints:
        """The candidates for the last symbol: those of the training music and the tune so far."""
        earlier = line.symbol[:-1]
        return _union(self._fitted.symbols, earlier[earlier != REST])

    def rhythms(self, line: Line) -> Distribution:
        """The distribution of the line's last rhythm code."""
        alphabet = _union(self._fitted.rhythms, line.rhythm[:-1])
        [own] = self._fitted.model.predict_rhythms(
            line, order=self.order, alphabet=alphabet, first=len(line) - 1
        )
        return dict(zip(alphabet.tolist(), own.tolist(), strict=True))

    def pitches(self, draft: Draft, length: int) -> Prediction:
        """The distribution of the next pitch, given its length."""
        first = _first_seen(draft)
        key = (draft.end, length, *draft.symbols[first:], *draft.onsets[first:])
        if key not in self._kept:
            if len(self._kept) == _KEPT_PREDICTIONS:
                self._kept.clear()
            line = self.line(draft, length)
            own, alphabet = np.zeros(PITCHES), self.alphabet(line)
            [own[alphabet]] = self._fitted.model.predict_symbols(
                line, order=self.order, alphabet=alphabet, first=len(line) - 1
            )
            self._kept[key] = Prediction(line, own)
        return self._kept[key]


def _first_seen(draft: Draft) -> int:
    return max(len(draft.symbols) // _CONTEXT_EVENTS - 1, 0) * _CONTEXT_EVENTS


def _union(known: Ints, more: Ints) -> Ints:
    """The values in either array, in rising order. All are small and none is negative."""
    return np.bincount(np.concatenate([known, more])).nonzero()[0]
