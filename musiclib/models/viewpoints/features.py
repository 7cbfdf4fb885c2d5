"""The features that are known just before each pitch or each length, as named arrays.

No feature depends on a later event, or on the thing that it helps to predict, except through the
line's key. Where that must not look ahead either, ``pitch_surprise`` follows the key note by note.
A name that starts with "last" is about the note before.
"""

import numpy as np
from numpy.typing import NDArray

from musiclib.models.line import TICKS_PER_QUARTER, Line
from musiclib.score.model import Ints

Features = dict[str, Ints]

NO_PITCH = 200  # stands for a note before the first

_IS_BLACK_KEY = np.isin(np.arange(12), [1, 3, 6, 8, 10])
_PHRASE_END_LENGTHS = 1.7  # a phrase is taken to end on a note this many times the usual length
_ACCIDENTAL_NOTES = 8  # how long a note outside the key is remembered


def rhythm_features(line: Line) -> Features:
    """What is known before each event's length."""
    rhythm = line.rhythm

    def bars_ago(bars: int) -> Ints:
        then = line.onset - bars * line.bar_length
        found = np.minimum(line.onset.searchsorted(then), np.arange(len(line)))
        return np.where(line.onset[found] == then, rhythm[found], 0)

    return _metrical(line) | {
        "place in the beat": line.position % line.beat_length + 1000 * line.beat_length,
        "last length": before(rhythm, 0),
        "last degree": before((line.symbol - line.key.tonic) % 12),
        "bar ago": bars_ago(1),
        "two bars ago": bars_ago(2),
        "four bars ago": bars_ago(4),
    }


def pitch_features(notes: Line) -> Features:
    """What is known before each pitch: the key, the rhythm up to and including it, and the past."""
    features = _metrical(notes) | _timing(notes)
    features |= _motion(notes, features["phrase note"])
    last = features["last pitch"]
    return features | _register(notes, last) | bars_ago_features(notes, last)


def before(values: Ints, start: int = NO_PITCH) -> Ints:
    """The value at the note before each, and ``start`` at the first."""
    return np.concatenate([[start], values[:-1]])


def _latest(chosen: NDArray[np.bool_]) -> Ints:
    """The index of the latest chosen note before each note, or -1."""
    return before(np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1)), -1)


def _metrical(line: Line) -> Features:
    return {
        "nothing": np.zeros_like(line.bar),
        "position": line.position + 1000 * line.bar_length,
        "bar": line.bar,
        "bar of four": line.bar % 4,
    }


def _timing(notes: Line) -> Features:
    index = np.arange(len(notes))
    last_length = before(notes.length, 0)
    gap = notes.onset - before(notes.onset, notes.onset[0])
    usual_gap = (notes.onset - notes.onset[0]) / np.maximum(index, 1)
    after_rest = gap > last_length + TICKS_PER_QUARTER // 8
    opens = (gap > _PHRASE_END_LENGTHS * usual_gap) | after_rest
    phrase_start = np.maximum.accumulate(index * opens)
    return {
        "length": notes.length,
        "long": np.sign(notes.length - notes.beat_length),
        "length change": np.sign(notes.length - last_length),
        "gap": gap,
        "strength": 1 * (notes.position == 0) + (notes.position % notes.beat_length == 0),
        "opens": phrase_start == index,
        "phrase note": index - phrase_start,
        "phrase time": (notes.onset - notes.onset[phrase_start]) // notes.beat_length,
    }


def _motion(notes: Line, phrase_note: Ints) -> Features:
    index = np.arange(len(notes))
    tonic = np.full(len(notes), notes.key.tonic)
    pitch = np.append(notes.symbol, NO_PITCH)
    degree = np.append((notes.symbol - tonic) % 12, NO_PITCH)
    in_c = np.append((notes.symbol + notes.key.semitones_to_c) % 12, NO_PITCH)
    last = pitch[index - 1]
    interval = last - before(last)
    on_beat = _latest(notes.position % notes.beat_length == 0)
    accidental = _latest(_IS_BLACK_KEY[in_c[:-1]])
    phrase_pitch = pitch[index - np.maximum(phrase_note, 1)]
    return {
        "tonic": tonic,
        "signature": np.full(len(notes), -notes.key.semitones_to_c),
        "mode": np.full(len(notes), notes.key.mode == "minor"),
        "last pitch": last,
        "last degree": degree[index - 1],
        "last note in C": in_c[index - 1],
        "last interval": interval,
        "last step": np.sign(interval) * ((np.abs(interval) + 1) // 2),
        "last contour": np.sign(interval) * (1 + (np.abs(interval) > 2)),
        "second last pitch": before(last),
        "first pitch": pitch[np.minimum(index - 1, 0)],
        "accidental": in_c[np.where(index - accidental > _ACCIDENTAL_NOTES, -1, accidental)],
        "beat pitch": pitch[on_beat],
        "beat degree": degree[on_beat],
        "beat interval": last - pitch[on_beat],
        "downbeat degree": degree[_latest(notes.position == 0)],
        "cadence degree": degree[index - phrase_note - 1],
        "phrase pitch": phrase_pitch,
        "phrase interval": last - phrase_pitch,
    }


def _register(notes: Line, last: Ints) -> Features:
    highest = before(np.maximum.accumulate(notes.symbol))
    lowest = before(np.minimum.accumulate(notes.symbol))
    count = np.arange(1, len(notes) + 1)
    average = before((np.cumsum(notes.symbol) + count // 2) // count)
    home = average - (average - notes.key.tonic + 2) % 12 + 2
    return {
        "highest": highest,
        "lowest": lowest,
        "average": average,
        "home": home,
        "headroom": np.minimum(highest - last, 9),
        "footroom": np.minimum(last - lowest, 9),
        "height": last - average,
        "last from home": last - home,
    }


def bars_ago_features(notes: Line, last: Ints) -> Features:
    """The pitch that sounded some bars ago, and how far the last note was from its counterpart."""
    pitch = np.append(notes.symbol, NO_PITCH)
    features = {}
    for name, bars in (("bar ago", 1), ("two bars ago", 2), ("four bars ago", 4)):
        then = notes.onset - bars * notes.bar_length
        features[name] = pitch[notes.onset.searchsorted(then, side="right") - 1]
        features[f"last from {name}"] = last - before(features[name])
    return features
