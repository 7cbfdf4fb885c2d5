"""The network as an expert among the viewpoints, and alone."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from musiclib.models.line import Line
from musiclib.models.neural.inference import Window, log_probabilities, run_window, windows
from musiclib.models.neural.inputs import output_slots
from musiclib.models.viewpoints.experts import Experts
from musiclib.models.viewpoints.model import ViewpointModel
from musiclib.models.viewpoints.system import PITCH_SYSTEM, Predictions
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

_USUAL_NATS, _PRIOR_NOTES = 1.5, 6  # the network's record before any note is played
_LEAST_LOG_RATIO = -12.0


def network_predictions(line: Line, notes: slice, alphabet: Ints) -> Predictions:
    """The network's predictions of some of a line's pitches, as one expert's.

    Its confidence is how peaked the distribution is, how well it has predicted the earlier notes
    of its window, and how many of those there are. It has no opinion on a piece's first note.
    """
    pitched = line.without_rests()
    log_ratios, confidences = [], []
    for start, run in windows(notes.start, min(notes.stop, len(pitched))):
        window = pitched[start : run.stop]
        found, asked = run_window(window, start), slice(run.start - start, len(window))
        log_ratio = log_probabilities(found.outputs[asked], output_slots(window, alphabet, asked))
        log_ratio = np.maximum(log_ratio + np.log(len(alphabet)), _LEAST_LOG_RATIO)
        log_ratio[: int(run.start == 0)] = 0
        peak = np.vecdot(np.exp(log_ratio), log_ratio) / (len(alphabet) * np.log(len(alphabet) + 1))
        seen = np.log1p(np.arange(len(window))[asked]) / 4
        log_ratios.append(log_ratio)
        confidences.append(np.column_stack([peak, _mean_nats(window, found)[asked], seen]))
    return Predictions(
        np.vstack(log_ratios, dtype=np.float32)[..., None],
        np.vstack(confidences, dtype=np.float32)[..., None],
    )


def _mean_nats(window: Line, found: Window) -> Floats:
    """Before each note, the mean information content of the earlier ones, within an octave."""
    index = np.arange(len(window))
    steps = np.clip(np.diff(window.symbol), -12, 12)
    nats = np.append(_USUAL_NATS, found.near_nats[index[1:], steps + 12])
    earlier = np.append(0, np.cumsum(nats[:-1]))
    return (earlier + _USUAL_NATS * _PRIOR_NOTES) / (index + _PRIOR_NOTES)


class NeuralModel(ViewpointModel):
    """The viewpoint model, with the network as one more expert on pitch. A ``MelodyModel``."""

    _pitch = Experts(PITCH_SYSTEM, network=network_predictions)


class NetworkAlone(ViewpointModel):
    """Pitches from the network alone, in the viewpoint model's rhythms."""

    @classmethod
    def fit_folds(
        cls, lines: Sequence[Line], folds: Sequence[Sequence[int]], *, max_order: int
    ) -> Iterator[Self]:
        return (cls.fit([], max_order=max_order) for _ in folds)

    def predict_symbols(self, line: Line, *, order: int, alphabet: Ints, first: int = 0) -> Floats:
        is_note = line.symbol != REST
        notes = slice(int(is_note[:first].sum()), int(is_note.sum()))
        if notes.start == notes.stop:
            return np.empty((0, len(alphabet)))
        ratio = np.exp(network_predictions(line, notes, alphabet).log_ratio[..., 0], dtype=float)
        return ratio / ratio.sum(axis=1, keepdims=True)
