"""Where a tune's phrases end, and so where its harmony should cadence."""

import numpy as np

from musiclib.score.model import EPSILON_QUARTERS, Floats, Score

_USUAL_BEATS = 9
_LONGEST_NOTES = 96  # how far back the search looks for a phrase's first note
_BOUNDARY_COST = 1.5
_LENGTH_COST = 1.5  # for a phrase of half or twice the usual length


def phrase_ends(tune: Score, beats_quarters: Floats) -> list[int]:
    """Divide a tune into phrases of likely lengths, at long notes, rests and every second bar.

    Parameters
    ----------
    tune : Score
        One note at a time.
    beats_quarters : ndarray
        When each beat starts. Phrases are measured in these.

    Returns
    -------
    list of int
        The index of each phrase's last note.

    Examples
    --------
    >>> onsets = [0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14]
    >>> phrase_ends(Score.from_notes((at, 1, 60) for at in onsets), np.arange(16.0))
    [6, 13]
    """
    edges = np.append(tune.onset_quarters, tune.length_quarters)
    beats = _positions(edges, beats_quarters, tune.meter.beat_quarters)
    gains = _boundary_gains(tune, beats)
    # A tune in long notes has as many notes to a phrase as any other, and so more beats.
    usual = _USUAL_BEATS * max(1.0, float(np.median(np.diff(beats))))
    best = np.zeros(len(edges))
    first_note = np.zeros(len(edges), int)
    for end in range(1, len(edges)):
        start = max(0, end - _LONGEST_NOTES)
        lengths = np.maximum(beats[end] - beats[start:end], EPSILON_QUARTERS)
        totals = best[start:end] - _LENGTH_COST * np.log2(lengths / usual) ** 2
        first_note[end] = start + totals.argmax()
        best[end] = totals.max() + gains[end - 1]
    ends, end = [], len(tune)
    while end:
        ends.append(end - 1)
        end = int(first_note[end])
    return ends[::-1]


def _positions(times: Floats, grid: Floats, last_length: float) -> Floats:
    """Times as numbers of grid steps, with fractions."""
    return np.interp(times, np.append(grid, grid[-1] + last_length), np.arange(len(grid) + 1))


def _boundary_gains(tune: Score, beats: Floats) -> Floats:
    """How much each note sounds like the last of a phrase."""
    spans = np.maximum(np.diff(beats), EPSILON_QUARTERS)
    gains = 1.5 * np.clip(np.log2(spans / np.median(spans)), -2, 2) - _BOUNDARY_COST
    gains -= 2 * (spans < 0.9)
    gains -= 2 * ((abs(beats[:-1] - np.round(beats[:-1])) > 0.05) & (spans < 1.4))
    rests = tune.onset_quarters[1:] - tune.end_quarters[:-1]
    gains[:-1] += 1.5 * (rests > 0.45) + 3 * (rests > 1.9)

    # Phrases tend to start where the first did, an even number of bars later.
    bars = _positions(tune.onset_quarters, tune.bar_starts_quarters(), tune.meter.bar_quarters)
    later = bars[1:] - bars[0]
    for period, gain in ((1, 0.5), (2, 1.5), (4, 0.5)):
        is_regular = abs((later + period / 2) % period - period / 2) < 0.13
        gains[:-1] += gain * is_regular
    # A dotted note that runs on into its short companion does not end anything.
    runs_on = (spans[1:] < 0.6) & (later + bars[0] - np.floor(bars[:-1]) < 0.5 + 1e-3)
    gains[:-1] -= 2 * runs_on
    return gains
