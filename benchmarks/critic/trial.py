"""One style's trial: a composed partner for each held-out melody, and a real one as the control."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from musiclib.generation.compose import compose
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.folds import twin_groups
from musiclib.score.melody import melody, without_long_rests
from musiclib.score.model import Score

FEWEST_NOTES, MOST_BARS = 16, 96


@dataclass(frozen=True)
class Trial:
    """Melodies to learn from, and held-out ones that have no twin among them."""

    repertoire: Repertoire
    held_out: list[Score]

    @classmethod
    def of(cls, scores: Sequence[Score], *, most: int) -> "Trial":
        """Half of the pieces each, up to ``most``."""
        melodies = [without_long_rests(melody(each)) for each in scores]
        melodies = [
            each for each in melodies if len(each) >= FEWEST_NOTES and bars(each) <= MOST_BARS
        ]
        groups = twin_groups([each.pitch for each in melodies])
        firsts = np.random.default_rng(0).permutation([each[0] for each in groups])
        count = min(len(firsts) // 2, most)
        training, test = ([melodies[at] for at in firsts[half::2][:count]] for half in (0, 1))
        return cls(Repertoire(training), test)

    def composed(self, recipe: Recipe) -> list[Score]:
        """Tunes as long as their partners, in bars. The composer is told nothing else of them."""
        return [
            compose(self.repertoire, replace(recipe, bars=bars(each), seed=seed)).score
            for seed, each in enumerate(self.held_out)
        ]


def bars(tune: Score) -> int:
    """Its length, where a pickup and a short last bar make one bar."""
    return max(round((tune.length_quarters - tune.onset_quarters[0]) / tune.meter.bar_quarters), 1)
