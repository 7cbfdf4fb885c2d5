"""From a file to its timeline: decoding, a detector, calibration and Viterbi."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from musiclib.audio.decode import decode_blocks
from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA, StrPath
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.viterbi import viterbi
from musiclib.vocals.blocks import with_context
from musiclib.vocals.detectors.registry import DEFAULT_DETECTOR, Predictor, find_detector
from musiclib.vocals.features import SAMPLE_RATE, SAMPLES_PER_STEP, STEPS_PER_S
from musiclib.vocals.timeline import INSTRUMENTAL_FROM, Segment, Timeline

CALIBRATION_FILE = PACKAGE_DATA / "vocal_calibration.json"

_SILENT_RMS = 10 ** (-85 / 20)  # Just over the dither of a 16-bit file.
_SILENT_RATIO = 10 ** (-50 / 20)
_LONGEST_PAUSE_STEPS = STEPS_PER_S // 2
# A larger offset would lose choirs altogether, since their logits are low throughout.
_MAX_LOGIT_OFFSET = 2


@dataclass(frozen=True)
class Calibration:
    """How to read one detector's logits, as fitted on artists outside its training data.

    Attributes
    ----------
    slope, bias : float
        The line from the detector's logits to calibrated log odds (Platt scaling).
    switch_cost : float
        What a change of label costs the Viterbi path, in log odds.
    peak_threshold : float
        The ``peak_log_odds`` that 95% of sung passages reach.
    """

    slope: float
    bias: float
    switch_cost: float
    peak_threshold: float = -math.inf


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A detector's output for one recording, from which timelines follow at little cost.

    Attributes
    ----------
    duration_s : float
    logits : ndarray, shape (steps,)
        The uncalibrated log odds of "vocal". There are ten steps a second.
    rms : ndarray, shape (steps,)
        The level of the sound, where full scale is 1.
    embeddings : ndarray, shape (seconds, dimensions)
    calibration : Calibration
    """

    duration_s: float
    logits: np.ndarray
    rms: np.ndarray
    embeddings: np.ndarray
    calibration: Calibration

    def __repr__(self) -> str:
        return f"<Analysis of {self.duration_s:.1f} s: {self.timeline()}>"

    @cached_property
    def silent(self) -> np.ndarray:
        """The steps in a stretch of over half a second that is 50 dB under the loud passages."""
        audible = self.rms[self.rms > _SILENT_RMS]
        if not len(audible):
            return np.ones(len(self.rms), bool)
        loud = np.sort(audible)[len(audible) * 95 // 100]
        quiet = self.rms <= max(_SILENT_RMS, loud * _SILENT_RATIO)
        for start, stop in _runs(quiet):
            if stop - start <= _LONGEST_PAUSE_STEPS:
                quiet[start:stop] = False
        return quiet

    @cached_property
    def log_odds(self) -> np.ndarray:
        """The calibrated log odds of "vocal" in each step, and 0 in silence.

        If the recording's peak falls short of the peak threshold, it is probably not a song, and
        what resembles a voice is more likely an instrument. Every step is then lowered by the
        shortfall, up to a limit.
        """
        calibration = self.calibration
        scaled = np.where(self.silent, 0, calibration.slope * self.logits + calibration.bias)
        shortfall = calibration.peak_threshold - peak_log_odds(scaled)
        return np.where(self.silent, 0, scaled - min(max(shortfall, 0), _MAX_LOGIT_OFFSET))

    @property
    def likelihood(self) -> np.ndarray:
        """The probability that each step is vocal, or NaN where it is silent."""
        return np.where(self.silent, np.nan, (1 + np.tanh(self.log_odds / 2)) / 2)

    def confidence(self, timeline: Timeline) -> float | None:
        """How well the detector supports a timeline's verdict: about 0.5 if in doubt, up to 1.

        With the steps sorted by their probability, the verdict turns on those around the 60th
        percentile. This is the mean probability of its label from the 50th to the 70th. It ranks
        verdicts for checking, and is not calibrated. It is None for a silent recording.
        """
        heard = self.likelihood[~self.silent]
        if timeline.instrumental is None or not len(heard):
            return None
        deciding = np.quantile(heard, INSTRUMENTAL_FROM + np.linspace(-0.1, 0.1, 101))
        return round(float(1 - deciding.mean() if timeline.instrumental else deciding.mean()), 3)

    def timeline(self, *, smoothing: float = 1) -> Timeline:
        """Find the most probable sequence of labels, by the Viterbi algorithm.

        Parameters
        ----------
        smoothing : float
            A multiple of the fitted cost of changing label. More gives fewer, longer segments,
            and 0 labels each step by its own probability.

        Returns
        -------
        Timeline
        """
        if not 0 <= smoothing < math.inf:
            raise MusiclibError("The smoothing must be a number from 0 up.")
        switch_cost = smoothing * self.calibration.switch_cost
        vocal = viterbi(np.outer(self.log_odds, [0, 1]), switch_cost=switch_cost)
        states = np.where(self.silent, -1, vocal)
        segments = (
            Segment(
                start / STEPS_PER_S,
                min(stop / STEPS_PER_S, self.duration_s),
                "vocal" if states[start] else "instrumental",
            )
            for start, stop in _runs(states)
            if states[start] >= 0
        )
        return Timeline(self.duration_s, tuple(segments))


def detect_vocals(
    path: StrPath, *, detector: str = DEFAULT_DETECTOR, smoothing: float = 1
) -> Timeline:
    """Find the vocal and instrumental segments of a recording.

    Parameters
    ----------
    path : path
        An audio or video file.
    detector : {"network", "yamnet"}
        Our convolutional network, or our regressor on the embeddings of YAMNet, which is
        downloaded once.
    smoothing : float
        A multiple of the fitted cost of changing label. More gives fewer, longer segments.

    Returns
    -------
    Timeline

    Examples
    --------
    >>> timeline = detect_vocals(PACKAGE_DATA / "vocal_example.mp3")
    >>> timeline.verdict, round(timeline.first_vocal_s)
    ('vocal', 4)
    """
    return analyse_vocals(path, detector=detector).timeline(smoothing=smoothing)


def analyse_vocals(
    source: StrPath | bytes,
    *,
    detector: str = DEFAULT_DETECTOR,
    name: str = "",
    limits: Limits = COMMAND_LIMITS,
    progress: Callable[[float], object] | None = None,
) -> Analysis:
    """Run a detector over a recording once, so that any number of timelines can follow.

    Parameters
    ----------
    source : path or bytes
        An audio or video file, or its content.
    detector : {"network", "yamnet"}
        As for ``detect_vocals``.
    name : str
        What errors call the file. By default, its path.
    limits : Limits
        A recording longer than ``limits.audio_s`` is refused.
    progress : callable, optional
        Called for each block of a second or a few with the share done, from 0 to 1. The share
        stays 0 until the end for a file that does not state its length. An exception that it
        raises stops the job, and reaches the caller unchanged.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> analysis = analyse_vocals(PACKAGE_DATA / "vocal_example.mp3")
    >>> analysis.likelihood.shape
    (343,)
    >>> analysis.timeline(smoothing=8).verdict
    'vocal'
    """
    predict = find_detector(detector).load()
    blocks = decode_blocks(source, SAMPLE_RATE, name=name, limits=limits, progress=progress)
    return analyse_samples(blocks, predict, shipped_calibration(detector))


def shipped_calibration(detector: str) -> Calibration:
    """The calibration that ships for the detector of this name."""
    return Calibration(**json.loads(CALIBRATION_FILE.read_bytes())[detector])


def analyse_samples(
    blocks: Iterable[np.ndarray], predict: Predictor, calibration: Calibration
) -> Analysis:
    """Run a detector over decoded sound.

    Parameters
    ----------
    blocks : iterable of ndarray, shape (samples,)
        Float32 mono sound at ``SAMPLE_RATE``, in blocks of any length.
    predict : Predictor
    calibration : Calibration

    Returns
    -------
    Analysis
    """
    levels, lengths = [], []

    def whole_steps() -> Iterator[np.ndarray]:
        for samples, _ in with_context(blocks, size=5 * SAMPLE_RATE, reach=0):
            lengths.append(len(samples))
            if short := -len(samples) % SAMPLES_PER_STEP:
                samples = np.pad(samples, (0, short), "reflect")
            levels.append(_rms(samples.reshape(-1, SAMPLES_PER_STEP)))
            yield samples

    pieces = [(logits, rows.astype(np.float16)) for logits, rows in predict(whole_steps())]
    logits, embeddings = map(np.concatenate, zip(*pieces, strict=True))
    rms = np.concatenate(levels)
    return Analysis(sum(lengths) / SAMPLE_RATE, logits[: len(rms)], rms, embeddings, calibration)


def peak_log_odds(log_odds: np.ndarray) -> float:
    """The highest mean of these steps' log odds over a second."""
    steps = min(STEPS_PER_S, len(log_odds))
    return float(np.convolve(log_odds, np.ones(steps) / steps, "valid").max())


def _rms(steps: np.ndarray) -> np.ndarray:
    """Each row's standard deviation, more quickly than NumPy's."""
    centred = steps - np.einsum("st->s", steps)[:, None] / SAMPLES_PER_STEP
    return np.sqrt(np.vecdot(centred, centred) / SAMPLES_PER_STEP)


def _runs(values: np.ndarray) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of equal values."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return pairwise([0, *changes.tolist(), len(values)])
