"""Scoring a timeline against labels, and fitting a detector's calibration."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from musiclib.vocals.detect import Analysis, Calibration, peak_log_odds
from musiclib.vocals.features import SAMPLE_RATE, STEPS_PER_S
from musiclib.vocals.timeline import Timeline
from training.vocals.clips import LABELS_PER_S, Clip, flags

UNCALIBRATED = Calibration(slope=1, bias=0, switch_cost=0)

# Each set's weight in the calibration. Labels from word timings are the most trustworthy.
_SET_WEIGHTS = {
    "jamendolyrics": 4,
    "ultrastar": 3,
    "cambridge_mt": 1,
    "instrumental": 1,
    "games": 1,
}
_PASSAGE_STEPS = 15 * STEPS_PER_S
_SWITCH_COSTS = (0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24)


@dataclass(frozen=True)
class Trial:
    """A detector's analysis of a clip whose artist is not in its training data."""

    clip: Clip
    analysis: Analysis

    def calibrated(self, calibration: Calibration) -> "Trial":
        return Trial(self.clip, replace(self.analysis, calibration=calibration))


def half_seconds(clip: Clip, timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """Whether each half second is mostly vocal, by the labels and by the timeline."""
    spans_s = [(each.start_s, each.end_s) for each in timeline.labelled("vocal")]
    found = flags(spans_s, round(timeline.duration_s * SAMPLE_RATE))
    return _mostly(clip.vocal, LABELS_PER_S // 2), _mostly(found, LABELS_PER_S // 2)


def away_from_edges(clip: Clip) -> np.ndarray:
    """Whether the middle of each half second is over half a second from a change of label."""
    half = LABELS_PER_S // 2
    middles = np.arange(len(clip.vocal) // half) * half + half // 2
    edges = np.flatnonzero(np.diff(clip.vocal)) + 1
    return (np.abs(middles[:, None] - edges) > half).all(axis=1)


def calibrate(trials: Sequence[Trial]) -> Calibration:
    """Fit the log odds on the songs, and then Viterbi's transitions on the instrumentals too."""
    trials = [trial for trial in trials if trial.clip.set in _SET_WEIGHTS]
    slope, bias, peak_threshold = _fit_log_odds(
        [trial for trial in trials if trial.clip.vocal.any()]
    )
    weights = _clip_weights(trials)

    def accuracy(calibration: Calibration) -> float:
        pairs = (
            half_seconds(t.clip, t.calibrated(calibration).analysis.timeline()) for t in trials
        )
        return float(np.dot(weights, [np.mean(truth == found) for truth, found in pairs]))

    return max(
        (Calibration(slope, bias, cost, peak_threshold) for cost in _SWITCH_COSTS), key=accuracy
    )


def _fit_log_odds(songs: Sequence[Trial]) -> tuple[float, float, float]:
    """The slope and bias, by logistic regression (Platt 1999), and the peak threshold."""
    from sklearn.linear_model import LogisticRegression

    truths = [_mostly(song.clip.vocal, LABELS_PER_S // STEPS_PER_S) for song in songs]
    lengths = np.array([len(truth) for truth in truths])
    outputs = [song.analysis.logits[:n] for song, n in zip(songs, lengths, strict=True)]
    weights = np.repeat(_clip_weights(songs) / lengths, lengths)
    fit = LogisticRegression(C=1e6).fit(
        np.concatenate(outputs)[:, None], np.concatenate(truths), weights
    )
    slope, bias = round(float(fit.coef_[0, 0]), 3), round(float(fit.intercept_[0]), 3)
    peaks = [
        peak_log_odds(slope * output[at : at + _PASSAGE_STEPS] + bias)
        for output, truth in zip(outputs, truths, strict=True)
        for at in range(0, len(truth) - _PASSAGE_STEPS, _PASSAGE_STEPS)
        if truth[at : at + _PASSAGE_STEPS].mean() > 1 / 3
    ]
    return slope, bias, round(float(np.percentile(peaks, 5)), 3)


def _clip_weights(trials: Sequence[Trial]) -> np.ndarray:
    """Each set's weight, shared equally among its artists, and then among their clips."""
    owners = [(trial.clip.set, trial.clip.artist) for trial in trials]
    clips = Counter(owners)
    artists = Counter(name for name, _ in clips)
    return np.array(
        [_SET_WEIGHTS[name] / artists[name] / clips[name, artist] for name, artist in owners]
    )


def _mostly(vocal: np.ndarray, size: int) -> np.ndarray:
    return vocal[: len(vocal) // size * size].reshape(-1, size).mean(axis=1) >= 0.5
