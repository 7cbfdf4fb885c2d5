"""The network's input features: log-mel spectra, normalised by the sound around them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SAMPLE_RATE = 16_000
HOP = 400
WINDOW = 2 * HOP
BANDS = 96
SPECTRA_PER_S = SAMPLE_RATE // HOP
SPECTRA_PER_STEP = 4
STEPS_PER_S = SPECTRA_PER_S // SPECTRA_PER_STEP  # A detector gives one probability a step.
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
    tilt = np.minimum(bins_hz / 2000, 1)  # Without it, the bass alone would set the level.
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
    """Take the short-time Fourier transform, without padding.

    Parameters
    ----------
    samples : ndarray, shape (samples,)
        Mono sound at ``SAMPLE_RATE``.

    Returns
    -------
    ndarray of complex, shape (windows, frequency bins)
    """
    # Without a norm, NumPy works in double precision, at half the speed.
    return np.fft.rfft(sliding_window_view(samples, WINDOW)[::HOP] * _HANN, norm="ortho")


def mel_power(spectrum: np.ndarray) -> np.ndarray:
    """Sum the power of ``spectra`` in mel bands.

    Parameters
    ----------
    spectrum : ndarray of complex, shape (windows, frequency bins)

    Returns
    -------
    ndarray, shape (windows, BANDS)
    """
    power = np.square(np.abs(spectrum))
    return np.hstack([power[:, bins] @ weights for bins, weights in _filter_groups()])


def network_input(power: np.ndarray) -> np.ndarray:
    """Normalise mel power into the network's two input channels.

    Parameters
    ----------
    power : ndarray, shape (windows, BANDS)
        The mel power of a whole number of steps.

    Returns
    -------
    ndarray, shape (windows, BANDS, 2)
        The first channel is the log power relative to the mean of the six seconds around it, and
        so does not depend on the recording's level. The second also subtracts each band's own
        mean, which removes equalisation and steady sounds.
    """
    steps = power.reshape(-1, SPECTRA_PER_STEP, BANDS)
    level = _local_mean(np.einsum("swb->s", steps)[:, None]) / (SPECTRA_PER_STEP * BANDS) + 1e-20
    logs = steps * (np.e**3 / level[:, None])  # The factors centre and scale both channels.
    np.log(np.add(logs, np.e**3 * _FLOOR, out=logs), out=logs)
    channels = np.empty((*steps.shape, 2), np.float32)
    np.multiply(logs, 1 / 3, out=channels[..., 0])
    logs -= _local_mean(np.einsum("swb->sb", logs) / SPECTRA_PER_STEP)[:, None]
    np.multiply(logs, 2 / 3, out=channels[..., 1])
    return channels.reshape(-1, BANDS, 2)


def each_second(steps: np.ndarray) -> np.ndarray:
    """From an array with a row for each step, take the row in the middle of each second."""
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
