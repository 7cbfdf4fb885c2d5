"""A composed tune."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from musiclib.generation.copying import Run, copied_share
from musiclib.generation.events import Events
from musiclib.generation.planning.form import name_phrases
from musiclib.generation.planning.plan import Plan
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling.sampler import Sampler
from musiclib.models.line import TICKS_PER_QUARTER, Line, to_ticks
from musiclib.score.image.columns import REST, column_spans
from musiclib.score.model import Score
from musiclib.score.theory import pitch_name


@dataclass(frozen=True)
class Phrase:
    """One phrase of a tune, labelled as in A A' B A'."""

    label: str
    start_quarters: float
    end_quarters: float


@dataclass(frozen=True, eq=False)
class Tune:
    """A new piece, and what is needed to say how it came about.

    Attributes
    ----------
    score : Score
    melody : Score
        The tune alone, without any harmony.
    recipe : Recipe
        The settings as they were given. The meter, key and tempo that came of them are the score's.
    template : int or None
        The training piece that lent its shape, unless the model was unaided.
    repertoire : Repertoire
        The music that the model learned. A ``Run`` names one of its pieces.
    events : Events
        The columns of the melody's song image, in C.
    plan : Plan
        What was settled before they were drawn.
    """

    score: Score
    melody: Score = field(repr=False)
    recipe: Recipe
    template: int | None
    repertoire: Repertoire = field(repr=False)
    events: Events = field(repr=False)
    plan: Plan = field(repr=False)

    @property
    def sampler(self) -> Sampler:
        """The distributions that its events were drawn from."""
        return Sampler(self.repertoire, self.recipe, self.plan)

    @property
    def bars(self) -> int:
        """Its length. A pickup is taken from the last bar."""
        return self.plan.grid.bars

    @property
    def opening_quarters(self) -> float:
        """How long the user's opening lasts, or 0."""
        return self.plan.gap.start / TICKS_PER_QUARTER

    @property
    def given_columns(self) -> int:
        """How many columns of the melody's song image are that opening."""
        return len(self.plan.gap.before)

    @property
    def polyphonic(self) -> bool:
        """Whether its song image is the one that shows every voice."""
        return self.score is not self.melody

    @property
    def columns(self) -> int:
        """How many columns its song image has."""
        return len(column_spans(self.score)[0] if self.polyphonic else self.events)

    def melody_column(self, column: int) -> int:
        """The melody's column that sounds during a column of the image that shows every voice."""
        if not self.polyphonic:
            return column
        return int(self.events.index_at(to_ticks(column_spans(self.score)[0][:column].sum())))

    def name_of(self, symbol: int) -> str:
        """One of the model's symbols, as it sounds in the tune."""
        return "rest" if symbol == REST else pitch_name(symbol + self.plan.gap.shift)

    @cached_property
    def line(self) -> Line:
        """The melody's columns as the model saw them."""
        return self.plan.grid.line(self.events.symbol, self.events.onset, self.events.end)

    @cached_property
    def phrases(self) -> list[Phrase]:
        """Its form, or nothing if none was planned."""
        starts = self.plan.phrase_starts
        if not starts:
            return []
        labels = self.recipe.form_labels or name_phrases(self.events, starts, self.plan.grid.bar)
        edges = pairwise(each / TICKS_PER_QUARTER for each in [*starts, self.events.end])
        return [Phrase(label, *span) for label, span in zip(labels, edges, strict=True)]

    @cached_property
    def runs(self) -> list[Run]:
        """The longest copied run that ends on each new note of the melody."""
        given_notes = np.count_nonzero(self.melody.onset_quarters < self.opening_quarters - 1e-6)
        runs = self.repertoire.melody_runs.runs(self.melody.pitch)
        return [run for run in runs if run.stop > given_notes]

    @property
    def longest_run(self) -> Run | None:
        """The longest run of the melody that is in the training music, in any transposition."""
        return max(self.runs, key=len, default=None)

    @property
    def copied_share(self) -> float:
        """The share of the melody's notes that lie in long copied runs."""
        return copied_share(self.runs, len(self.melody))
