"""The operations that every model has. Nothing outside a model's own modules uses any other.

A model predicts each event of a ``Line`` in two steps: its rhythm, and then, unless it is a rest,
its symbol. No prediction depends on the thing predicted or on a later event. So the distribution
of the next event is that of a placeholder at the end of the line, and each note's information
(``musiclib.models.information``) comes from the very distributions that tunes are drawn from.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol, Self

from musiclib.models.line import Line
from musiclib.models.registry import Memory, ModelInfo
from musiclib.score.model import Floats, Ints


@dataclass(frozen=True)
class BackoffStep:
    """One order's part in a prediction.

    Attributes
    ----------
    order : int
    context : tuple of int
        The indices in the line of the events that form the context. -1 is the line's start.
    context_count : int
        How often the context occurs in the training music.
    continuation_count : int
        How often the predicted event came next there.
    weight : float
        The share of the probability that this order assigns. The rest escapes to lower orders.
    """

    order: int
    context: tuple[int, ...]
    context_count: int
    continuation_count: int
    weight: float


@dataclass(frozen=True)
class Contribution:
    """One expert's part in a mixture's prediction of a note.

    ``probability`` is the expert's own for the note, and ``logit`` is what it added to the note's
    logit beyond the mean of all candidates. ``memory`` says what the expert learns from.
    """

    expert: str
    memory: str
    probability: float
    logit: float


@dataclass(frozen=True)
class Reasons:
    """What lay behind one prediction. A model leaves empty whatever it does not have.

    Attributes
    ----------
    backoff : tuple of BackoffStep
        From the longest context down.
    counts_lengths : bool
        Whether those contexts hold lengths as well as symbols.
    source_order : int
        The order of the longest context that this event follows in the training music.
    source_pieces : tuple of int
        The training piece of each time that it does.
    contributions : tuple of Contribution
        From the expert most in favour down.
    """

    backoff: tuple[BackoffStep, ...] = ()
    counts_lengths: bool = False
    source_order: int = 0
    source_pieces: tuple[int, ...] = ()
    contributions: tuple[Contribution, ...] = ()


class MelodyModel(Protocol):
    """A fitted model, which threads may share.

    In every method, ``order`` is the most events to look back on, up to the ``max_order`` that
    was fitted, and ``alphabet`` holds the candidates in rising order.
    """

    @classmethod
    def fit(cls, lines: Sequence[Line], *, max_order: int) -> Self:
        """Count these lines. Any weights are the shipped ones."""

    @classmethod
    def fit_folds(
        cls, lines: Sequence[Line], folds: Sequence[Sequence[int]], *, max_order: int
    ) -> Iterator[Self]:
        """For each fold of these lines, a model of pitch that has learned only from other folds.

        Its weights are learned from those too.
        """

    def with_memory(self, memory: Memory) -> "MelodyModel":
        """The same counts, used with long-term memory, short-term memory or both."""

    def predict_rhythms(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        """The distribution (events, alphabet) of ``line.rhythm`` at each event from ``first``."""

    def predict_symbols(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        """The distribution (notes, alphabet) of each note's symbol, given its length.

        There is a row for each event from ``first`` on that is not a rest.
        """

    def explain(self, line: Line, *, order: int, alphabet: Ints) -> Reasons:
        """What lay behind the prediction of the line's last event."""


def model_class(info: ModelInfo) -> type[MelodyModel]:
    """Import the class of a model in the registry."""
    return resolve_name(info.implementation)
