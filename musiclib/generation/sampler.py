"""Drawing a tune event by event from a model's distributions, within the constraints."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from musiclib.generation.constraints.frame import Frame
from musiclib.generation.constraints.protocol import Rules
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import FittedModel
from musiclib.models.jobs import Progress
from musiclib.models.line import LONGEST_TICKS, Line
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

_UNCHOSEN = 0  # stands for a draft's last symbol or length
_LAST_RESORT = 1e-7  # the weight of what the model does not predict, beside its favourite's 1
_COLDEST = 0.02
_SYMBOLS_TRIED = 20
_DEAD_ENDS = 300  # without getting any further
_DRAFTS = 10
# The search stops once it has thrown this many events away, which bounds its work. It counts
# events rather than seconds, so that a recipe has the same result on any machine.
_MOST_DISCARDED_EVENTS = 1500


@dataclass(frozen=True, eq=False)
class Sampler:
    """A fitted model, and the frame and rules that it must keep to.

    A ``draft`` is the tune so far and one more event. That event's length is drawn first, and
    then its symbol.
    """

    fitted: FittedModel
    rules: Rules
    frame: Frame
    recipe: Recipe

    def alphabet(self, draft: Line) -> Ints:
        """The candidates for the last symbol: those of the training music and the tune so far."""
        earlier = draft.symbol[:-1]
        return _union(self.fitted.symbols, earlier[earlier != REST])

    def rhythm_probabilities(self, draft: Line) -> tuple[Floats, Floats]:
        """The last rhythm's distribution from the model, and the one that it is drawn from.

        Both are indexed by ``rhythm_codes``.
        """
        onset = int(draft.onset[-1])
        lengths = self.frame.lengths_at(onset)
        alphabet = _union(self.fitted.rhythms, draft.rhythm[:-1])
        own, drawn = np.zeros((2, max(LONGEST_TICKS, lengths.max()) + 1, 2))
        own.ravel()[alphabet] = self.fitted.model.predict_rhythms(
            draft, order=self.recipe.order, alphabet=alphabet, first=len(draft) - 1
        )[0]
        may_rest = len(draft) > 1 and draft.symbol[-2] != REST
        weights = own[lengths]
        weights[:, 1] *= may_rest & (onset + lengths < self.frame.last_onset)
        weights = self._tempered(weights)
        weights[:, 0] += _LAST_RESORT * np.where(lengths == self.frame.beat, 1, 0.1)
        drawn[lengths] = weights / weights.sum()
        return own.ravel(), drawn.ravel()

    def symbol_probabilities(self, draft: Line) -> tuple[Floats, Floats]:
        """The last symbol's distribution from the model, and the one that it is drawn from.

        The second is all zeros at a dead end.
        """
        ticks_left = self.frame.last_onset - draft.onset[-1] - draft.length[-1]
        steps_left = 0 if ticks_left < 0 else 1 + int(np.ceil(ticks_left / self.fitted.mean_length))
        messages = self.rules.backward_messages
        weights = messages[min(steps_left, len(messages) - 1)] * self.rules.allowed(draft)
        nearness = self.rules.nearness(draft)
        if not steps_left:
            weights *= nearness
        own, alphabet = np.zeros(len(weights)), self.alphabet(draft)
        own[alphabet] = self.fitted.model.predict_symbols(
            draft, order=self.recipe.order, alphabet=alphabet, first=len(draft) - 1
        )[0]
        drawn = (self._tempered(own * (weights > 0)) + _LAST_RESORT * nearness) * weights
        return own, drawn / (drawn.sum() or 1)

    def _tempered(self, weights: Floats) -> Floats:
        return (weights / (weights.max() or 1)) ** (1 / max(self.recipe.temperature, _COLDEST))

    def drafts(
        self, given_symbols: list[int], given_lengths: list[int], advance: Progress
    ) -> Iterator[tuple[list[int], list[int]]]:
        """Ways to fill the frame after these events, as symbols and lengths, until it gives up.

        A dead end takes back earlier events. ``advance`` is called with the share filled.
        """
        random = np.random.default_rng([self.recipe.seed, self.recipe.order])
        discarded = 0
        for _ in range(_DRAFTS):
            symbols, lengths = given_symbols.copy(), given_lengths.copy()
            untried: list[list[int]] = []  # for each new event, with the next to try at the end
            dead_ends = furthest = 0
            while (filled := sum(lengths)) < self.frame.end:
                advance(filled / self.frame.end)
                length, candidates = self._draw(symbols, lengths, random)
                symbols.append(_UNCHOSEN)
                lengths.append(length)
                untried.append(candidates)
                if filled + length > furthest:
                    dead_ends, furthest = 0, filled + length
                while not untried[-1]:
                    del symbols[-1], lengths[-1], untried[-1]
                    dead_ends, discarded = dead_ends + 1, discarded + 1
                    if not untried or dead_ends > _DEAD_ENDS or discarded > _MOST_DISCARDED_EVENTS:
                        return
                symbols[-1] = untried[-1].pop()
            yield symbols, lengths
            discarded += len(untried)
            if discarded + len(untried) > _MOST_DISCARDED_EVENTS:
                return

    def _draw(
        self, symbols: list[int], lengths: list[int], random: np.random.Generator
    ) -> tuple[int, list[int]]:
        """The next event's length, and its symbols in the reverse of the order to try them."""
        symbols = [*symbols, _UNCHOSEN]
        _, rhythms = self.rhythm_probabilities(self.frame.line(symbols, [*lengths, _UNCHOSEN]))
        allowed = self.frame.lengths_at(sum(lengths))
        choice, is_rest = divmod(_ranked(rhythms.reshape(-1, 2)[allowed].ravel(), random)[-1], 2)
        length = int(allowed[choice])
        if is_rest:
            return length, [REST]
        _, drawn = self.symbol_probabilities(self.frame.line(symbols, [*lengths, length]))
        return length, _ranked(drawn, random)


def _union(known: Ints, more: Ints) -> Ints:
    """The values in either array, in rising order. All are small and none is negative."""
    return np.flatnonzero(np.bincount(np.concatenate([known, more])))


def _ranked(probabilities: Floats, random: np.random.Generator) -> list[int]:
    """Choices drawn without replacement by the Gumbel-max trick. The first drawn comes last."""
    possible = np.flatnonzero(probabilities)
    keys = np.log(probabilities[possible]) + random.gumbel(size=len(probabilities))[possible]
    return possible[np.argsort(keys)[-_SYMBOLS_TRIED:]].tolist()
