"""What the network sees: mel spectra, relative to the sound around them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SAMPLE_RATE = 16_000
HOP = 400
WINDOW = 2 * HOP
BANDS = 96
SPECTRA_PER_S = SAMPLE_RATE // HOP
SPECTRA_PER_STEP = 4
STEPS_PER_S = SPECTRA_PER_S // SPECTRA_PER_STEP  # A detector gives one likelihood a step.
SAMPLES_PER_STEP = SAMPLE_RATE // STEPS_PER_S
LEVEL_REACH_STEPS = 3 * STEPS_PER_S

_LOWEST_HZ, _HIGHEST_HZ = 50, 7_400
_FLOOR = 3e-5  # Bands this far below the mean power, 45 dB, hold mostly the codec's noise.
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def mel_filters() -> np.ndarray:
    """Triangles evenly spaced on the mel scale, as (frequency bins, BANDS) weights."""
    low, high = np.log1p(np.array([_LOWEST_HZ, _HIGHEST_HZ]) / 700)
    corners_hz = 700 * np.expm1(np.linspace(low, high, BANDS + 2))
    bins_hz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    triangles = [np.interp(bins_hz, corners_hz[at : at + 3], [0, 1, 0]) for at in range(BANDS)]
    tilt = np.minimum(bins_hz / 2000, 1)  # Or the bass alone would set the level.
    return (np.stack(triangles, axis=1) * tilt[:, None]).astype(np.float32)


@cache
def _filter_groups() -> list[tuple[slice, np.ndarray]]:
    """Neighbouring filters with just the bins that they touch: most of the weights are zero."""
    groups = []
    for weights in np.hsplit(mel_filters(), 6):
        touched = np.flatnonzero(weights.any(axis=1))
        groups.append((slice(touched[0], touched[-1] + 1), weights[touched]))
    return groups


def spectra(samples: np.ndarray) -> np.ndarray:
    """The complex spectrum of every whole window, as (windows, frequency bins)."""
    # Without a norm, NumPy works in double precision, at half the speed.
    return np.fft.rfft(sliding_window_view(samples, WINDOW)[::HOP] * _HANN, norm="ortho")


def mel_power(spectrum: np.ndarray) -> np.ndarray:
    """The power in each band, as (windows, BANDS)."""
    power = np.square(np.abs(spectrum))
    return np.hstack([power[:, bins] @ weights for bins, weights in _filter_groups()])


def network_input(power: np.ndarray) -> np.ndarray:
    """Two views of the mel power of whole steps, as (windows, BANDS, 2).

    The first is the log power over the mean of the seconds around it, so level has no say. The
    second takes away each band's own mean too, so equalisation and steady sounds have none.
    """
    steps = power.reshape(-1, SPECTRA_PER_STEP, BANDS)
    level = _local_mean(np.einsum("swb->s", steps)[:, None]) / (SPECTRA_PER_STEP * BANDS) + 1e-20
    logs = steps * (np.e**3 / level[:, None])  # The factors centre both views, and scale them to 1.
    np.log(np.add(logs, np.e**3 * _FLOOR, out=logs), out=logs)
    views = np.empty((*steps.shape, 2), np.float32)
    np.multiply(logs, 1 / 3, out=views[..., 0])
    logs -= _local_mean(np.einsum("swb->sb", logs) / SPECTRA_PER_STEP)[:, None]
    np.multiply(logs, 2 / 3, out=views[..., 1])
    return views.reshape(-1, BANDS, 2)


def each_second(steps: np.ndarray) -> np.ndarray:
    """Of a row for each step, the one in the middle of each second."""
    middles = np.arange(0, len(steps), STEPS_PER_S) + STEPS_PER_S // 2
    return steps.take(middles, axis=0, mode="clip")


def _local_mean(values: np.ndarray) -> np.ndarray:
    """The mean of the rows within ``LEVEL_REACH_STEPS`` of each row."""
    at = np.arange(len(values))
    first = np.maximum(at - LEVEL_REACH_STEPS, 0)
    stop = np.minimum(at + LEVEL_REACH_STEPS + 1, len(values))
    totals = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, out=totals[1:])
    return ((totals[stop] - totals[first]) / (stop - first)[:, None]).astype(values.dtype)
