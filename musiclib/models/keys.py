"""Predicting a melody whose key is uncertain: once in each likely key, and then averaging."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from musiclib.models.line import Line, shift_to_c
from musiclib.models.protocol import MelodyModel
from musiclib.progress import checkpoint
from musiclib.score.image.columns import REST
from musiclib.score.key import KEYS, follow_key
from musiclib.score.model import Floats, Ints, Score
from musiclib.score.theory import Key

_LEAST_KEY_SHARE = 0.05  # of the likeliest key's probability; less likely keys are left out
_KEYS_BY_NOTES = 256  # at the nth note, at most this over n keys are kept, which bounds the work
_LONGEST_GAP_NOTES = 48  # to predict needlessly costs less than to start again


def key_index(key: Key) -> int:
    """A key's place in ``KEYS``, however it is spelled."""
    return KEYS.index(Key.on(key.tonic, key.mode))


def key_shares(keys: Iterable[Key]) -> Floats:
    """How common each of ``KEYS`` is among these, with one more of each."""
    counts = 1 + np.bincount(list(map(key_index, keys)), minlength=len(KEYS))
    return counts / counts.sum()


def followed_keys(tune: Score, prior: Floats | None = None) -> Floats:
    """Each key's probability (notes, 24) before each note, from the signature and earlier notes.

    A change of signature starts the estimate afresh. A ``prior`` stands in for a missing one.
    """
    duration, pitch = tune.duration_quarters, tune.pitch
    if not tune.key_signatures:
        weights = follow_key(duration, pitch, None)[:-1] * (1 if prior is None else prior)
        return weights / weights.sum(axis=1, keepdims=True)
    signature = tune.signature_indices()
    passages = np.split(np.arange(len(tune)), np.flatnonzero(np.diff(signature)) + 1)
    sharps = (tune.key_signatures[signature[at[0]]].sharps for at in passages)
    return np.vstack(
        [
            follow_key(duration[at], pitch[at], s)[:-1]
            for at, s in zip(passages, sharps, strict=True)
        ]
    )


def _likely_only(probabilities: Floats) -> Floats:
    """The probabilities (notes, 24), with 0 for the keys that are not worth a prediction."""
    rank = np.argsort(-probabilities, axis=1, kind="stable").argsort(axis=1)
    most = np.maximum(_KEYS_BY_NOTES // np.arange(1, len(rank) + 1), 1)
    least = _LEAST_KEY_SHARE * probabilities.max(axis=1, keepdims=True)
    return probabilities * ((probabilities >= least) & (rank < most[:, None]))


@dataclass(frozen=True, eq=False)
class KeyView:
    """A whole ``line`` as heard in one key and moved by ``shift``, and the notes to predict in it.

    ``notes`` are indices among its notes, in rising order, and ``weights`` is the key's
    probability at each. ``events`` has the index in the line of every one of its notes.
    """

    line: Line
    shift: int
    events: Ints
    notes: Ints
    weights: Floats

    def only(self, chosen: np.ndarray) -> Self:
        """The same view of some of its ``notes``."""
        return replace(self, notes=self.notes[chosen], weights=self.weights[chosen])

    def predict_symbols(self, model: MelodyModel, order: int, alphabet: Ints) -> Floats:
        """The distributions (notes, alphabet), for an alphabet that has been moved too."""
        first, last = self.events[self.notes[[0, -1]]].tolist()
        so_far = self.line[: last + 1]
        predicted = model.predict_symbols(so_far, order=order, alphabet=alphabet, first=first)
        return predicted[self.notes - self.notes[0]]


def key_views(
    line: Line, key_probabilities: Floats | None, *, to_c: bool, first_centre: float
) -> Iterator[KeyView]:
    """The views that between them cover each note in each of its likely keys.

    Parameters
    ----------
    line : Line
    key_probabilities : ndarray of shape (notes, 24), or None
        With None, the key is ``line.key``, and the octave comes from the whole line. Otherwise
        the octave follows the mean of the earlier notes.
    to_c : bool
        Whether to move the line to C.
    first_centre : float
        What stands for that mean before the first note.
    """
    events = np.flatnonzero(line.symbol != REST)
    pitch = line.symbol[events]
    if key_probabilities is None:
        keys, weights = [line.key], np.ones((len(pitch), 1))
        centres = np.full(len(pitch), np.median(pitch))
    else:
        keys, weights = list(KEYS), _likely_only(key_probabilities)
        centres = np.append(first_centre, np.cumsum(pitch)[:-1] / np.arange(1, len(pitch)))
    for at in np.flatnonzero(weights.any(axis=0)).tolist():
        in_key, weight = replace(line, key=keys[at]), weights[:, at]
        shifts = shift_to_c(keys[at], centres) * to_c
        for shift in np.unique(shifts[weight > 0]).tolist():
            moved = in_key.in_c(shift) if to_c else in_key
            notes = np.flatnonzero((shifts == shift) & (weight > 0))
            # To start again costs more the further into the line it is.
            gaps = np.diff(notes) > _LONGEST_GAP_NOTES + notes[1:] // 64
            for run in np.split(notes, np.flatnonzero(gaps) + 1):
                checkpoint()
                yield KeyView(moved, shift, events, run, weight[run])
