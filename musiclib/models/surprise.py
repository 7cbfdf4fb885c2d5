"""Each note's probability, information content and entropy under a fitted model."""

from dataclasses import dataclass, replace

import numpy as np

from musiclib.models.jobs import with_checkpoints
from musiclib.models.line import Line, shift_to_c
from musiclib.models.protocol import MelodyModel
from musiclib.score.image.columns import REST
from musiclib.score.key import KEYS
from musiclib.score.model import Floats, Ints

_LEAST_KEY_SHARE = 0.05  # of the likeliest key's probability; less likely keys are left out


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
    events = np.flatnonzero(line.symbol != REST)
    pitch = line.symbol[events]
    if key_probabilities is None:
        keys, weights = [line.key], np.ones((len(pitch), 1))
        centres = np.full(len(pitch), np.median(pitch))
    else:
        least = _LEAST_KEY_SHARE * key_probabilities.max(axis=1, keepdims=True)
        keys, weights = list(KEYS), key_probabilities * (key_probabilities >= least)
        mean_so_far = np.cumsum(pitch)[:-1] / np.arange(1, len(pitch))
        centres = np.append(np.median(alphabet), mean_so_far)

    mixed = np.zeros((len(pitch), len(alphabet)))
    for key, weight in zip(keys, weights.T, strict=True):
        shifts = shift_to_c(key, centres) * to_c
        for shift in with_checkpoints(np.unique(shifts[weight > 0]).tolist()):
            notes = np.flatnonzero((shifts == shift) & (weight > 0))
            so_far = replace(line[: events[notes[-1]] + 1], key=key)
            predicted = model.predict_symbols(
                so_far.in_c(shift) if to_c else so_far,
                order=order,
                alphabet=alphabet + shift,
                first=int(events[notes[0]]),
            )
            mixed[notes] += weight[notes, None] * predicted[notes - notes[0]]
    return Surprise(alphabet, mixed / mixed.sum(axis=1, keepdims=True), pitch)
