"""What the sampler asks of the rules for melodies and of those for chords.

A ``draft`` is the tune so far and one more event, whose symbol is not yet chosen.
"""

from typing import Protocol

from musiclib.models.line import Line
from musiclib.score.model import Floats, Ints, Score


class Rules(Protocol):
    """Weights on the next symbol, and the way from symbols back to notes.

    Attributes
    ----------
    shift : int
        The semitones from the model's key, C major or A minor, up to the tune's.
    backward_messages : list of ndarray
        Item ``n`` weighs each symbol by its probability of reaching the close in ``n`` steps.
    """

    shift: int
    backward_messages: list[Floats]

    def allowed(self, draft: Line) -> Floats:
        """A weight for each symbol, which is 0 for one that may not come next."""

    def nearness(self, draft: Line) -> Floats:
        """A preference among symbols, for the last event and where the model allows none."""

    def name(self, symbol: int) -> str:
        """The symbol as it sounds in the tune."""

    def score(self, symbols: Ints, duration_quarters: Floats) -> Score:
        """The notes of these events."""
