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
from musiclib.vocals.blocks import with_context
from musiclib.vocals.detectors import network, yamnet
from musiclib.vocals.features import SAMPLE_RATE, SAMPLES_PER_STEP, STEPS_PER_S
from musiclib.vocals.timeline import Segment, Timeline
from musiclib.vocals.viterbi import viterbi

Detector = Callable[[Iterable[np.ndarray]], Iterator[tuple[np.ndarray, np.ndarray]]]

DETECTORS: dict[str, Detector] = {"network": network.listen, "yamnet": yamnet.listen}
CALIBRATION_FILE = PACKAGE_DATA / "vocal_calibration.json"

_SILENT_RMS = 10 ** (-85 / 20)  # Just over the dither of a 16-bit file.
_SILENT_RATIO = 10 ** (-50 / 20)
_LONGEST_PAUSE_STEPS = STEPS_PER_S // 2
_MOST_DOUBT = 2  # Or a choir, of which no detector is sure, would be lost altogether.


@dataclass(frozen=True)
class Calibration:
    """What turns a detector's output into true log odds, and Viterbi's cost of changing label.

    ``sure`` is the log odds that the surest second reaches in nearly every sung passage.
    """

    slope: float
    bias: float
    switch_cost: float
    sure: float = -math.inf


@dataclass(frozen=True, eq=False)
class Analysis:
    """What a detector heard, from which timelines follow at no further cost.

    ``output`` and ``rms`` have ``STEPS_PER_S`` values a second, and ``embeddings`` a row a second.
    """

    duration_s: float
    output: np.ndarray
    rms: np.ndarray
    embeddings: np.ndarray
    calibration: Calibration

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

    @property
    def log_odds(self) -> np.ndarray:
        """The evidence for "vocal" in each step. Silence gives none either way.

        Where no second is surely sung, what sounds a little like a voice is likelier an instrument.
        """
        heard = np.where(
            self.silent, 0, self.calibration.slope * self.output + self.calibration.bias
        )
        doubt = min(max(self.calibration.sure - surest_second(heard), 0), _MOST_DOUBT)
        return np.where(self.silent, 0, heard - doubt)

    @property
    def likelihood(self) -> np.ndarray:
        """The chance that each step is vocal, or NaN where it is silent."""
        return np.where(self.silent, np.nan, (1 + np.tanh(self.log_odds / 2)) / 2)

    def timeline(self, *, smoothing: float = 1) -> Timeline:
        """The Viterbi path. ``smoothing`` scales the fitted cost of a change; 0 turns it off."""
        if not 0 <= smoothing < math.inf:
            raise MusiclibError("The smoothing must be a number from 0 up.")
        vocal = viterbi(self.log_odds, switch_cost=smoothing * self.calibration.switch_cost)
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


def detect_vocals(path: StrPath, *, detector: str = "network", smoothing: float = 1) -> Timeline:
    """The vocal and instrumental segments of an audio or video file.

    ``detector`` is ``"network"``, our own, or ``"yamnet"``, the article's.

    >>> detect_vocals("song.mp3").verdict  # doctest: +SKIP
    'vocal'
    """
    return analyse_vocals(path, detector=detector).timeline(smoothing=smoothing)


def analyse_vocals(
    source: StrPath | bytes,
    *,
    detector: str = "network",
    name: str = "",
    limits: Limits = COMMAND_LIMITS,
) -> Analysis:
    """Run a detector over a file, or over its content, for which ``name`` stands in errors."""
    if detector not in DETECTORS:
        raise MusiclibError(f"The detector must be {' or '.join(DETECTORS)}.")
    blocks = decode_blocks(source, SAMPLE_RATE, name=name, limits=limits)
    return analyse_samples(blocks, DETECTORS[detector], shipped_calibration(detector))


def shipped_calibration(detector: str) -> Calibration:
    """What was fitted on artists that the detector had not heard."""
    return Calibration(**json.loads(CALIBRATION_FILE.read_bytes())[detector])


def analyse_samples(
    blocks: Iterable[np.ndarray], detector: Detector, calibration: Calibration
) -> Analysis:
    """Run a detector over float32 mono blocks at ``SAMPLE_RATE``."""
    levels, lengths = [], []

    def whole_steps() -> Iterator[np.ndarray]:
        for samples, _ in with_context(blocks, size=5 * SAMPLE_RATE, reach=0):
            lengths.append(len(samples))
            if short := -len(samples) % SAMPLES_PER_STEP:
                samples = np.pad(samples, (0, short), "reflect")
            levels.append(_rms(samples.reshape(-1, SAMPLES_PER_STEP)))
            yield samples

    heard = [(output, rows.astype(np.float16)) for output, rows in detector(whole_steps())]
    output, embeddings = map(np.concatenate, zip(*heard, strict=True))
    rms = np.concatenate(levels)
    return Analysis(sum(lengths) / SAMPLE_RATE, output[: len(rms)], rms, embeddings, calibration)


def surest_second(log_odds: np.ndarray) -> float:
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
