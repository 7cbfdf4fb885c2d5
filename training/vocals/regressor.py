"""Fitting our logistic regression on YAMNet's embeddings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from musiclib.vocals.detect import analyse_samples
from musiclib.vocals.detectors import yamnet
from musiclib.vocals.features import SAMPLE_RATE
from training.vocals.clips import FOLDS, LABELS_PER_S, Clip, cached
from training.vocals.scoring import UNCALIBRATED, Trial

_REGULARISATION = 0.002


def windows(clip: Clip) -> np.ndarray:
    """The regressor's features for each second."""

    def embed() -> np.ndarray:
        return np.concatenate(list(yamnet.embed_windows([clip.mix()]))).astype(np.float16)

    key = f"YAMNet {clip.artist} {clip.name} {clip.voice is None} {len(clip.backing)}"
    return cached(key, embed).astype(np.float32)


def fit(clips: Sequence[Clip]) -> np.ndarray:
    """The weights, and last the bias. An artist counts by the square root of their time."""
    examples = [_opening(clip) if clip.set == "games" else clip for clip in clips]
    examples += [
        replace(clip, voice=None, vocal=np.zeros_like(clip.vocal))
        for clip in clips
        if clip.set == "musdb_excerpts"
    ]
    rows, truths, artists = [], [], []
    for clip in examples:
        seconds = len(clip.vocal) // LABELS_PER_S
        rows.append(windows(clip)[:seconds])
        truths.append(
            clip.vocal[: seconds * LABELS_PER_S].reshape(seconds, LABELS_PER_S).mean(axis=1) >= 0.5
        )
        artists += [clip.artist] * seconds
    lengths_s = Counter(artists)
    weights = np.array([lengths_s[artist] ** -0.5 for artist in artists])
    model = LogisticRegression(C=_REGULARISATION, max_iter=300)
    model.fit(np.concatenate(rows), np.concatenate(truths), weights / weights.mean())
    return np.append(model.coef_, model.intercept_).astype(np.float32)


def cross_validate(clips: Sequence[Clip]) -> list[Trial]:
    """Each clip that has a fold, as predicted by a regressor fitted without that fold."""
    trials = []
    for fold in range(FOLDS):
        weights = fit([clip for clip in clips if clip.fold != fold])
        trials += [_trial(clip, weights) for clip in clips if clip.fold == fold]
    return trials


def _trial(clip: Clip, weights: np.ndarray) -> Trial:
    def predict(blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        list(blocks)  # Their levels are measured as they pass.
        yield yamnet.regress(windows(clip), weights)

    return Trial(clip, analyse_samples([clip.mix()], predict, UNCALIBRATED))


def _opening(clip: Clip, length_s: int = 30) -> Clip:
    return replace(
        clip,
        backing=clip.backing[: length_s * SAMPLE_RATE],
        vocal=clip.vocal[: length_s * LABELS_PER_S],
    )
