"""What the network reads before each pitch, and how its outputs map to candidate pitches.

Every pitch is given as a distance from an earlier note. So the network needs no key, and predicts
a tune alike in every transposition.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from musiclib.models.line import Line
from musiclib.models.viewpoints.features import NO_PITCH, bars_ago_features, before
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


def network_inputs(notes: Line, asked: slice = slice(None)) -> Inputs:
    """The inputs for a line without rests. No row depends on its own pitch or on a later note."""
    pitch, index = notes.symbol, np.arange(len(notes))
    first, last = np.where(index, pitch[0], NO_PITCH), before(pitch)
    earlier = bars_ago_features(notes, last)
    beat, place = np.divmod(notes.position, notes.beat_length)
    beats = notes.bar_length // notes.beat_length
    length = _length_class(notes.length / notes.beat_length)
    # Each is (values, lowest, highest), and is one-hot encoded.
    categories = [
        *((_ago(pitch, lag) - first, -17, 19) for lag in (1, 2, 3)),
        ((last - first) % 12, 0, 11),
        *((last - _ago(pitch, lag), -13, 13) for lag in (2, 3)),
        (_ago(last - before(last), 1), -13, 13),
        *((earlier[name] - last, -9, 9) for name in ("bar ago", "two bars ago", "four bars ago")),
        (before(np.maximum.accumulate(pitch)) - last, 0, 17),
        (last - before(np.minimum.accumulate(pitch)), 0, 17),
        *((each, -8, 8) for each in (length, _ago(length, 1), _ago(length, 2))),
        (1 * (notes.onset - before(notes.onset, notes.onset[0]) > _ago(notes.length, 1)), 0, 1),
        (beat, 0, 5),
        (beats - beat, 1, 6),
        (12 * place // notes.beat_length, 0, 11),
        (beats + 4 * (notes.beat_length % 9 == 0), 1, 8),
        (notes.bar - notes.bar[0] - (notes.position[0] > 0), -1, 16),
        (notes.bar % 4, 0, 3),
        (index, 0, 7),
    ]
    values, lowest, highest = (np.array(each) for each in zip(*categories, strict=True))
    ends = np.cumsum(highest - lowest + 1)
    hot = np.clip(values.T[asked], lowest, highest) - highest + ends - 1
    features = np.zeros((len(hot), ends[-1] + 12), np.float32)
    features[np.arange(len(hot))[:, None], hot] = 1
    features[:, -12:] = _pitch_class_profile(pitch, last, asked)
    return Inputs(features, _angles(notes, asked))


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


def _pitch_class_profile(pitch: Ints, last: Ints, asked: slice) -> NDArray:
    """The share of the notes so far in each pitch class, counted up from the last note."""
    played, index = pitch[:, None] % 12 == np.arange(12), np.arange(len(pitch))[asked, None]
    counts = (np.cumsum(played, axis=0) - played)[index, (last[asked, None] + np.arange(12)) % 12]
    return 2 * np.sqrt(counts / (index + 1))


def _angles(notes: Line, asked: slice) -> NDArray[np.float32]:
    """A note's query has its own time. Its key has that of the last note, whose pitch it holds."""
    bars = notes.bar - notes.bar[0] + notes.position / notes.bar_length
    index = np.arange(len(notes))[asked]
    turns = np.zeros((len(index), 2, HEAD_WIDTH // 2))
    times = np.column_stack([bars[index], bars[np.maximum(index - 1, 0)]])
    turns[..., : len(_BAR_PERIODS)] = times[..., None] / _BAR_PERIODS
    turns[..., -len(_NOTE_PERIODS) :] = index[:, None, None] / _NOTE_PERIODS
    return np.tile(2 * np.pi * (turns % 1), 2).astype(np.float32)
