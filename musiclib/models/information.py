"""Each note's probability, information content and entropy under a fitted model."""

from dataclasses import dataclass

import numpy as np

from musiclib.models.keys import key_views
from musiclib.models.line import Line
from musiclib.models.protocol import MelodyModel
from musiclib.score.model import Floats, Ints


@dataclass(frozen=True, eq=False)
class Surprise:
    """A model's predictions of a piece's notes.

    Attributes
    ----------
    alphabet : ndarray of int, shape (candidates,)
    distributions : ndarray, shape (notes, candidates)
    targets : ndarray of int, shape (notes,)
        The pitches that came.
    """

    alphabet: Ints
    distributions: Floats
    targets: Ints

    @property
    def probability(self) -> Floats:
        """The probability that each note was given."""
        notes = np.arange(len(self.targets))
        return self.distributions[notes, self.alphabet.searchsorted(self.targets)]

    @property
    def bits(self) -> Floats:
        """Each note's information content."""
        return -np.log2(self.probability)

    @property
    def entropy(self) -> Floats:
        """The uncertainty before each note, in bits."""
        return -np.sum(self.distributions * np.log2(self.distributions), axis=1)


def pitch_surprise(
    model: MelodyModel,
    line: Line,
    *,
    order: int,
    alphabet: Ints,
    to_c: bool = False,
    key_probabilities: Floats | None = None,
) -> Surprise:
    """Predict each pitch of a line from the events before it and its own length.

    Parameters
    ----------
    model : MelodyModel
    line : Line
    order : int
    alphabet : ndarray of int
        The candidate pitches, in rising order. They include the line's own.
    to_c : bool
        Whether to move the line to C first, for a model that was fitted on lines in C.
    key_probabilities : ndarray, shape (notes, 24), optional
        Each key's probability before each note, from ``follow_key``. The predictions in the
        likely keys are then averaged, and none depends on a later note. By default the key is
        ``line.key``, and ``to_c`` takes the octave from the whole line.

    Returns
    -------
    Surprise
    """
    pitch = line.note_symbols
    mixed = np.zeros((len(pitch), len(alphabet)))
    for view in key_views(line, key_probabilities, to_c=to_c, first_centre=np.median(alphabet)):
        predicted = view.predict_symbols(model, order, alphabet + view.shift)
        mixed[view.notes] += view.weights[:, None] * predicted
    return Surprise(alphabet, mixed / mixed.sum(axis=1, keepdims=True), pitch)
