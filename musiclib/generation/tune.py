"""A composed tune."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from musiclib.generation.copying import Run, RunIndex, copied_share
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampler import Sampler
from musiclib.models.line import Line
from musiclib.models.registry import model_info
from musiclib.score.image.columns import REST
from musiclib.score.melody import top_line
from musiclib.score.model import Score


@dataclass(frozen=True, eq=False)
class Tune:
    """A new piece, and what is needed to say how it came about.

    Attributes
    ----------
    score : Score
    recipe : Recipe
        The settings as they were given. The meter and key that came of them are the score's.
    bars : int
    opening_quarters : float
        How long the user's opening lasts, or 0.
    given_columns : int
        How many columns of the song image are that opening.
    repertoire : Repertoire
        The music that the model learned. A ``Run`` names one of its pieces.
    line : Line
        The song image's columns as the model saw them.
    """

    score: Score
    recipe: Recipe
    bars: int
    opening_quarters: float
    given_columns: int
    repertoire: Repertoire = field(repr=False)
    line: Line = field(repr=False)
    sampler: Sampler = field(repr=False)
    index: RunIndex = field(repr=False)

    @property
    def polyphonic(self) -> bool:
        """Whether its song image is the one that shows every voice."""
        return model_info(self.recipe.model).polyphonic

    @cached_property
    def melody(self) -> Score:
        """The top line."""
        return top_line(self.score)

    @cached_property
    def runs(self) -> list[Run]:
        """The longest copied run that ends on each new note of the top line."""
        given_notes = np.count_nonzero(self.line.symbol[: self.given_columns] != REST)
        return [run for run in self.index.runs(self.melody.pitch) if run.stop > given_notes]

    @property
    def longest_run(self) -> Run | None:
        """The longest run of the top line that is in the training music, in any transposition."""
        return max(self.runs, key=len, default=None)

    @property
    def copied_share(self) -> float:
        """The share of the top line's notes that lie in long copied runs."""
        return copied_share(self.runs, len(self.melody))
