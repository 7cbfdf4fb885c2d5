"""What the network reads before each pitch, and how its outputs map to candidate pitches.

Every pitch is given as a distance from an earlier note. So the network needs no key, and predicts
a tune alike in every transposition.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from musiclib.models.line import Line
from musiclib.models.viewpoints.features import pitch_features
from musiclib.score.model import Ints

WIDEST_INTERVAL = 25  # in semitones; wider ones share an output with this one
OUTPUTS = 2 * (2 * WIDEST_INTERVAL + 1) + 12

# The periods of the rotary position encoding (Su et al. 2021), in bars and in notes.
_BAR_PERIODS = np.array([0.5, 1, 2, 4, 8, 16, 64])
_NOTE_PERIODS = np.array([5, 16, 64, 400])
HEAD_WIDTH = 32


class Inputs(NamedTuple):
    """For each note, its ``features`` and the ``angles`` of its query and of its key.

    The shapes are (notes, features) and (notes, 2, HEAD_WIDTH).
    """

    features: NDArray[np.float32]
    angles: NDArray[np.float32]


def network_inputs(notes: Line) -> Inputs:
    """The inputs for a line without rests. No row depends on its own pitch or on a later note."""
    known = pitch_features(notes)
    first, last = known["first pitch"], known["last pitch"]
    beat, place = np.divmod(notes.position, notes.beat_length)
    beats = notes.bar_length // notes.beat_length
    length = _length_class(notes.length / notes.beat_length)
    # Each is (values, lowest, highest), and is one-hot encoded.
    categories = [
        *((_ago(notes.symbol, lag) - first, -17, 19) for lag in (1, 2, 3)),
        ((last - first) % 12, 0, 11),
        *((last - _ago(notes.symbol, lag), -13, 13) for lag in (2, 3)),
        (_ago(known["last interval"], 1), -13, 13),
        *((known[name] - last, -9, 9) for name in ("bar ago", "two bars ago", "four bars ago")),
        (known["highest"] - last, 0, 17),
        (last - known["lowest"], 0, 17),
        *((each, -8, 8) for each in (length, _ago(length, 1), _ago(length, 2))),
        (1 * (known["gap"] > _ago(notes.length, 1)), 0, 1),
        (beat, 0, 5),
        (beats - beat, 1, 6),
        (12 * place // notes.beat_length, 0, 11),
        (beats + 4 * (notes.beat_length % 9 == 0), 1, 8),
        (notes.bar - notes.bar[0] - (notes.position[0] > 0), -1, 16),
        (known["bar of four"], 0, 3),
        (np.arange(len(notes)), 0, 7),
    ]
    values, lowest, highest = (np.array(each) for each in zip(*categories, strict=True))
    ends = np.cumsum(highest - lowest + 1)
    one_hot = np.zeros((len(notes), ends[-1]), np.float32)
    np.put_along_axis(one_hot, np.clip(values.T, lowest, highest) - highest + ends - 1, 1, axis=1)
    features = np.hstack([one_hot, _pitch_class_profile(notes.symbol, last)], dtype=np.float32)
    return Inputs(features, _angles(notes))


def output_slots(notes: Line, candidates: Ints, asked: slice = slice(None)) -> Ints:
    """The three outputs (notes, 3, candidates) whose sum is each candidate's logit.

    They stand for its interval from the last note, its interval from the first, and the latter
    in any octave. ``candidates`` has one row, or a row for each of the notes ``asked`` about.
    """
    from_last = candidates - _ago(notes.symbol, 1)[asked, None]
    from_first = np.broadcast_to(candidates - notes.symbol[0], from_last.shape)
    intervals = np.clip([from_last, from_first], -WIDEST_INTERVAL, WIDEST_INTERVAL)
    starts = (2 * WIDEST_INTERVAL + 1) * np.arange(3)[:, None]
    return starts + np.stack([*(intervals + WIDEST_INTERVAL), from_first % 12], axis=1)


def _ago(values: Ints, lag: int) -> Ints:
    """The value so many notes back, or 0 before the start."""
    return np.concatenate([np.zeros(lag, np.int64), values])[: len(values)]


def _length_class(beats: NDArray) -> Ints:
    """Three classes for each doubling, which tells dotted notes from plain ones."""
    return np.rint(3 * np.log2(np.maximum(beats, 0.01))).astype(np.int64)


def _pitch_class_profile(pitch: Ints, last: Ints) -> NDArray:
    """The share of the notes so far in each pitch class, counted up from the last note."""
    played = np.eye(12)[pitch % 12]
    shares = (np.cumsum(played, axis=0) - played) / (np.arange(len(pitch))[:, None] + 1)
    return 2 * np.sqrt(np.take_along_axis(shares, (last[:, None] + np.arange(12)) % 12, axis=1))


def _angles(notes: Line) -> NDArray[np.float32]:
    """A note's query has its own time. Its key has that of the last note, whose pitch it holds."""
    bars = notes.bar - notes.bar[0] + notes.position / notes.bar_length
    index = np.arange(len(notes))
    turns = np.zeros((len(notes), 2, HEAD_WIDTH // 2))
    times = np.column_stack([bars, bars[np.maximum(index - 1, 0)]])
    turns[..., : len(_BAR_PERIODS)] = times[..., None] / _BAR_PERIODS
    turns[..., -len(_NOTE_PERIODS) :] = index[:, None, None] / _NOTE_PERIODS
    return np.tile(2 * np.pi * (turns % 1), 2).astype(np.float32)
