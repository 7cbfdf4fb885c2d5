"""The networks of the cross-validation, each trained without one fold of artists.

They are kept so that the benchmark and the tests can measure without training.
"""

from collections.abc import Iterable
from pathlib import Path

from musiclib.vocals.detect import analyse_samples
from musiclib.vocals.detectors import network
from training.vocals.clips import Clip
from training.vocals.scoring import UNCALIBRATED, Trial


def fold_file(fold: int) -> Path:
    return Path(__file__).with_name(f"without_fold_{fold}.tflite")


def cross_validate(clips: Iterable[Clip]) -> list[Trial]:
    """Each clip that has a fold, as predicted by the network trained without that fold."""
    trials = []
    for clip in clips:
        if clip.fold is not None:
            predict = network.load(fold_file(clip.fold))
            trials.append(Trial(clip, analyse_samples([clip.mix()], predict, UNCALIBRATED)))
    return trials
