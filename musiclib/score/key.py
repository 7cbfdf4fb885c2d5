"""Estimating a piece's home key from its signature, its opening, its close and its pitches.

Each cue is a profile of the twelve pitch classes. A key's score is a weighted sum of all the cues,
read from that key's tonic; ``training/key.py`` learns the weights. This extends the single
profile of Krumhansl and Kessler (1982).
"""

import json
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from musiclib.files import PACKAGE_DATA
from musiclib.score.theory import Key

WEIGHTS_FILE = PACKAGE_DATA / "key_weights.json"

_FROM_TONIC = (np.arange(12)[:, None] + np.arange(12)) % 12  # (tonic, degree) to pitch class
_SPANS_QUARTERS = (4, 16, 48)


def estimate_key(onset: NDArray, duration: NDArray, pitch: NDArray, sharps: int | None) -> Key:
    """The home key of notes sorted by onset (in quarters) and then pitch."""
    if not len(pitch):
        return Key()
    cues = key_cues(onset, duration, pitch, sharps)
    minor, tonic = divmod(int(key_scores(cues, _weights()[texture(onset)]).argmax()), 12)
    return Key.on(tonic, "minor" if minor else "major", near_sharps=sharps or 0)


def home_signature(sharps_from: dict[int, int], end: int) -> int | None:
    """Of signatures by their starting times, the first, unless it only serves an introduction."""
    starts = sorted(sharps_from)
    if not starts:
        return None
    lasts: Counter[int] = Counter()
    for start, stop in pairwise([*starts, end]):
        lasts[sharps_from[start]] += stop - start
    opening, closing = sharps_from[starts[0]], sharps_from[starts[-1]]
    return opening if lasts[opening] >= end / 5 else max(opening, closing, key=lasts.__getitem__)


def texture(onset: NDArray) -> str:
    """Which weights apply: a lone line has no bass to go by."""
    return "chords" if np.mean(np.diff(onset, prepend=-1) < 1e-6) > 0.1 else "line"


def key_scores(cues: NDArray, weights: NDArray) -> NDArray:
    """Scores (..., 24), the major keys from C and then the minor, for cues (..., cue, 12)."""
    scores = np.tensordot(cues[..., _FROM_TONIC], weights, axes=([-3, -1], [1, 2]))
    return scores.swapaxes(-1, -2).reshape(*cues.shape[:-2], 24)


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
    cues.append(np.zeros(12) if sharps is None else 2 * np.eye(12)[sharps * 7 % 12])
    return np.array(cues)


@cache
def _weights() -> dict[str, NDArray]:
    stored = json.loads(WEIGHTS_FILE.read_bytes())["weights"]
    return {name: np.array(each) for name, each in stored.items()}
