"""Estimating a key: a whole piece's home key, or the key so far at each note of a melody.

Each cue is a profile of the twelve pitch classes, such as those of the opening or the bass. A key's
score is a weighted sum of all the cues, read from that key's tonic; ``training/key.py`` learns the
weights. This extends the single profile of Krumhansl and Kessler (1982).
"""

import json
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.score.theory import Key, Mode

WEIGHTS_FILE = PACKAGE_DATA / "key_weights.json"
FOLLOWING_WEIGHTS_FILE = PACKAGE_DATA / "key_following_weights.json"

# In the order of ``key_scores``.
KEYS = tuple(Key.on(tonic, mode) for mode in get_args(Mode) for tonic in range(12))

_DEGREE = (np.arange(12)[:, None] - np.arange(12)) % 12  # of each (pitch class, tonic)
_ACCIDENTAL_COST = 0.4  # in log probability: people write a few notes in an easy key
_SPANS_QUARTERS = (4, 16, 48)


def estimate_key(onset: NDArray, duration: NDArray, pitch: NDArray, sharps: int | None) -> Key:
    """The home key of notes sorted by onset (in quarters) and then pitch."""
    if not len(pitch):
        return Key()
    cues = key_cues(onset, duration, pitch, sharps)
    return _best_key(key_scores(cues, _weights(WEIGHTS_FILE)[texture(onset)]), sharps)


def follow_key(duration: NDArray, pitch: NDArray, sharps: int | None) -> NDArray:
    """The probability of each key as a melody goes on, from the signature and earlier notes only.

    Parameters
    ----------
    duration : ndarray, shape (notes,)
        In quarter notes.
    pitch : ndarray of int, shape (notes,)
    sharps : int or None
        The key signature, if there is one.

    Returns
    -------
    ndarray, shape (notes + 1, 24)
        Row ``n`` is the distribution over ``KEYS`` once ``n`` notes have been played.

    Examples
    --------
    >>> probabilities = follow_key(np.ones(6), np.array([62, 66, 69, 67, 64, 62]), None)
    >>> str(KEYS[probabilities[-1].argmax()])
    'D major'
    """
    weights = _weights(FOLLOWING_WEIGHTS_FILE)["line"]
    scores = key_scores(following_cues(duration, pitch, sharps), weights)
    likelihood = np.exp(scores - scores.max(axis=1, keepdims=True))
    return likelihood / likelihood.sum(axis=1, keepdims=True)


def opening_key(duration: NDArray, pitch: NDArray, sharps: int | None) -> Key:
    """The key of a melody's first few notes, which need not stop on the tonic."""
    scores = np.log(follow_key(duration, pitch, sharps)[-1])
    if sharps is None:
        scores -= _ACCIDENTAL_COST * np.abs([each.sharps for each in KEYS])
    return _best_key(scores, sharps)


def _best_key(scores: NDArray, sharps: int | None) -> Key:
    best = KEYS[scores.argmax()]
    return Key.on(best.tonic, best.mode, near_sharps=sharps or 0)


def home_signature(sharps_from: dict[float, int], end: float) -> int | None:
    """Of signatures by when they are played, the first, unless it only serves an introduction."""
    starts = sorted(sharps_from)
    if not starts:
        return None
    lasts: dict[int, float] = defaultdict(float)
    for start, stop in pairwise([*starts, end]):
        lasts[sharps_from[start]] += stop - start
    opening, closing = sharps_from[starts[0]], sharps_from[starts[-1]]
    return opening if lasts[opening] >= end / 5 else max(opening, closing, key=lasts.__getitem__)


def texture(onset: NDArray) -> str:
    """Which weights apply: a lone line has no bass to go by."""
    return "chords" if np.mean(np.diff(onset, prepend=-1) < 1e-6) > 0.1 else "line"


def key_scores(cues: NDArray, weights: NDArray) -> NDArray:
    """Scores (..., 24), the major keys from C and then the minor, for cues (..., cue, 12)."""
    by_key = weights[..., _DEGREE].transpose(1, 2, 0, 3).reshape(-1, 24)
    return cues.reshape(*cues.shape[:-2], -1) @ by_key


def key_cues(onset: NDArray, duration: NDArray, pitch: NDArray, sharps: int | None) -> NDArray:
    """One profile (cue, 12) for each cue."""
    end = onset + duration
    weight = np.sqrt(duration)
    is_bass = np.diff(onset, prepend=-1) > 1e-6  # the lowest note struck at each moment
    is_top = np.diff(onset, append=np.inf) > 1e-6
    lowness = 2.0 ** ((pitch.min() - pitch) / 6)

    def profile(weights: NDArray) -> NDArray:
        heard = np.bincount(pitch % 12, weights, 12)
        return np.sqrt(heard / (heard.sum() or 1))

    def lowest(notes: NDArray) -> NDArray:
        return np.eye(12)[pitch[notes].min() % 12]

    since_start, before_end = onset - onset[0], np.maximum(onset[-1] - end, 0)
    cues = [profile(weight), profile(weight * lowness), profile(weight * is_top)]
    for distance in (since_start, before_end):
        for span in _SPANS_QUARTERS:
            nearness = weight * np.exp(-distance / span)
            cues += [profile(nearness), profile(nearness * lowness * is_bass)]
    last_chord = end > onset[-1] + 1e-6
    cues += [lowest(since_start < 2), lowest(before_end < 2), lowest(last_chord)]
    cues += [profile(last_chord), np.eye(12)[pitch[-1] % 12], np.eye(12)[pitch[is_top][0] % 12]]
    return np.array([*cues, _signature_cue(sharps)])


def following_cues(duration: NDArray, pitch: NDArray, sharps: int | None) -> NDArray:
    """The cues (notes + 1, cue, 12) before each note of a melody, and after its last."""
    one_hot = np.eye(12)
    classes = one_hot[pitch % 12]
    index = np.arange(len(pitch))
    log_count = np.log(index + 2)[:, None]  # a profile of more notes is more certain

    def profile(weights: NDArray) -> NDArray:
        totals = np.cumsum(classes * weights[:, None], axis=0)
        return np.sqrt(totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-9))

    overall = profile(np.sqrt(duration))
    interval = np.diff(pitch, prepend=pitch[:1])
    cues = [
        *(overall, overall * log_count, overall > 0, profile(duration**2) * log_count),
        *(profile(interval == each) for each in (5, -2, 0)),  # arrivals that suggest a tonic
        *(classes[np.minimum(index, each)] for each in (0, 1)),
        one_hot[np.minimum.accumulate(pitch) % 12],
        one_hot[np.maximum.accumulate(pitch) % 12],
        classes,
    ]
    from_notes = np.pad(np.stack(cues, axis=1), [(1, 0), (0, 0), (0, 0)])
    signature = np.broadcast_to(_signature_cue(sharps), (len(from_notes), 1, 12))
    return np.concatenate([from_notes, signature], axis=1)


def _signature_cue(sharps: int | None) -> NDArray:
    return np.zeros(12) if sharps is None else 2 * np.eye(12)[sharps * 7 % 12]


@cache
def _weights(file: Path) -> dict[str, NDArray]:
    stored = json.loads(file.read_bytes())["weights"]
    return {name: np.array(each) for name, each in stored.items()}
