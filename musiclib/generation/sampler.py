"""Drawing a tune column by column from a model's odds, within the rules."""

from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.markov.frame import Frame
from musiclib.markov.line import Line
from musiclib.markov.melodies import MelodyRules
from musiclib.markov.predictors import Predictor
from musiclib.markov.recipe import Recipe
from musiclib.markov.voices import ChordRules
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

UNCHOSEN = 0  # stands for a draft's last sound or length

_LAST_RESORT = 1e-7  # the odds of what the model never heard, beside those of its favourite
_COLDEST = 0.02
_DEAD_ENDS = 300  # without getting any further
_SOUNDS_TRIED = 20


@dataclass(frozen=True, eq=False)
class Sampler:
    """A model, and the frame and rules that it must keep to. ``usual_length`` is in ticks."""

    predictor: Predictor
    rules: MelodyRules | ChordRules
    frame: Frame
    recipe: Recipe
    usual_length: float

    def rhythm_odds(self, draft: Line) -> tuple[Ints, Floats]:
        """The lengths that the last column may have, and the odds (lengths, 2) of note and rest."""
        onset = int(draft.onset[-1])
        lengths = self.frame.lengths_at(onset)
        may_rest = len(draft) > 1 and draft.sound[-2] != REST
        odds = self.predictor.rhythm_odds(draft, self.recipe.order)[lengths]
        odds[:, 1] *= may_rest & (onset + lengths < self.frame.last_onset)
        odds = self._tempered(odds)
        odds[:, 0] += _LAST_RESORT * np.where(lengths == self.frame.beat, 1, 0.1)
        return lengths, odds / odds.sum()

    def sound_odds(self, draft: Line) -> tuple[Floats, Floats]:
        """The model's own odds for the last column's sound, and those that it is drawn with."""
        ticks_left = self.frame.last_onset - draft.onset[-1] - draft.length[-1]
        steps_left = 0 if ticks_left < 0 else 1 + int(np.ceil(ticks_left / self.usual_length))
        weights = self.rules.pulls[min(steps_left, len(self.rules.pulls) - 1)]
        weights = weights * self.rules.allowed(draft)
        nearness = self.rules.nearness(draft)
        if not steps_left:
            weights *= nearness
        own = self.predictor.sound_odds(draft, self.recipe.order)
        odds = self._tempered(own * (weights > 0)) + _LAST_RESORT * nearness
        return _normalised(own), _normalised(odds * weights)

    def _tempered(self, odds: Floats) -> Floats:
        return (odds / (odds.max() or 1)) ** (1 / max(self.recipe.temperature, _COLDEST))

    def finish(
        self, sounds: list[int], lengths: list[int], random: np.random.Generator
    ) -> tuple[list[int], list[int]]:
        """These columns and enough more to fill the frame. A dead end takes back earlier ones."""
        sounds, lengths = sounds.copy(), lengths.copy()
        untried: list[list[int]] = []  # for each new column, with the next to try at the end
        dead_ends = furthest = 0
        while sum(lengths) < self.frame.end:
            sounds.append(UNCHOSEN)
            choices, odds = self.rhythm_odds(self.frame.line(sounds, [*lengths, UNCHOSEN]))
            length, is_rest = divmod(_ranked(odds.ravel(), random)[-1], 2)
            lengths.append(int(choices[length]))
            if is_rest:
                untried.append([REST])
            else:
                _, odds = self.sound_odds(self.frame.line(sounds, lengths))
                untried.append(_ranked(odds, random))
            if sum(lengths) > furthest:
                dead_ends, furthest = 0, sum(lengths)
            while not untried[-1]:
                del sounds[-1], lengths[-1], untried[-1]
                dead_ends += 1
                if not untried or dead_ends > _DEAD_ENDS:
                    raise self.failure()
            sounds[-1] = untried[-1].pop()
        return sounds, lengths

    def failure(self) -> MusiclibError:
        """Only the copy limit can leave no way to the end."""
        return MusiclibError(
            "No tune was found that ends on the tonic within a copy limit of "
            f"{self.recipe.max_copy}; allow a longer copy or train on less music."
        )


def _normalised(odds: Floats) -> Floats:
    return odds / (odds.sum() or 1)


def _ranked(odds: Floats, random: np.random.Generator) -> list[int]:
    """Possible choices, drawn without replacement by the Gumbel trick; the first drawn is last."""
    possible = np.flatnonzero(odds)
    luck = np.log(odds[possible]) + random.gumbel(size=len(odds))[possible]
    return possible[np.argsort(luck)[-_SOUNDS_TRIED:]].tolist()
