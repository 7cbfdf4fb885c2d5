"""Simple statistics of a melody. They share no code with the composer."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musiclib.score.model import Score


def describe(tune: Score) -> dict[str, float]:
    """Every statistic, by name. The key is estimated from the notes, whatever the score says."""
    notes = replace(Score.from_notes(tune.notes()), bar_runs=tune.bar_runs)
    return _pitch(notes) | _motion(notes) | _rhythm(notes) | _repetition(notes)


def _entropy(values: np.ndarray) -> float:
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-(shares * np.log2(shares)).sum())


def _places(tune: Score) -> tuple[np.ndarray, np.ndarray]:
    """Each note's bar, where the first full one is 0, and its position there in quarters."""
    starts = tune.bar_starts_quarters()
    bar = starts.searchsorted(tune.onset_quarters + 1e-4) - 1
    position = np.abs(tune.onset_quarters - starts[bar]).round(3)
    return bar - bar[0] - (position[0] > 0), position


def _pitch(tune: Score) -> dict[str, float]:
    pitch, key = tune.pitch, tune.key
    degree = (pitch - key.tonic) % 12
    third = 3 if key.mode == "minor" else 4
    return {
        "range": np.ptp(pitch),
        "mean pitch": pitch.mean(),
        "spread of pitch": pitch.std(),
        "distinct pitches": len(set(pitch)),
        "distinct pitch classes": len(set(degree)),
        "entropy of pitch": _entropy(pitch),
        "share of the commonest pitch": np.bincount(pitch).max() / len(pitch),
        "is minor": key.mode == "minor",
        "notes outside the key": np.isin(
            (pitch + key.semitones_to_c) % 12, [1, 3, 6, 8, 10]
        ).mean(),
        "notes of the tonic chord": np.isin(degree, [0, third, 7]).mean(),
        "starts in the tonic chord": degree[0] in (0, third, 7),
        "ends on the tonic": degree[-1] == 0,
        "height of the last note": pitch[-1] - pitch.mean(),
        "place of the highest note": pitch.argmax() / len(pitch),
        "rise of the second half": np.diff([each.mean() for each in np.array_split(pitch, 2)])[0],
    }


def _motion(tune: Score) -> dict[str, float]:
    interval = np.diff(tune.pitch)
    size, moves = np.abs(interval), interval[interval != 0]
    turns = moves[1:] * moves[:-1] < 0
    after_leap = np.abs(moves[:-1]) > 4
    return {
        "mean interval": size.mean(),
        "widest interval": size.max(),
        "repeated notes": (size == 0).mean(),
        "steps": ((size > 0) & (size <= 2)).mean(),
        "thirds": ((size > 2) & (size <= 4)).mean(),
        "leaps past a fifth": (size > 7).mean(),
        "tritones and sevenths": np.isin(size, [6, 10, 11]).mean(),
        "falling intervals": (interval < 0).mean(),
        "changes of direction": turns.sum() / max(len(turns), 1),
        "leaps that turn back": (turns[after_leap].sum() + 1) / (after_leap.sum() + 2),
        "returns to the note before last": (tune.pitch[2:] == tune.pitch[:-2]).mean(),
        "entropy of intervals": _entropy(interval),
        "ends by step": 0 < size[-1] <= 2,
    }


def _rhythm(tune: Score) -> dict[str, float]:
    bar, beat = tune.meter.bar_quarters, tune.meter.beat_quarters
    length = tune.duration_quarters.round(3)
    _, position = _places(tune)
    off_beat = position % beat > 1e-3
    is_long = length >= 2 * np.median(length)
    span = tune.length_quarters - tune.onset_quarters[0]
    return {
        "notes a beat": len(tune) * beat / span,
        "distinct lengths": len(set(length)),
        "entropy of lengths": _entropy(length),
        "changes of length": (np.diff(length) != 0).mean(),
        "notes off the beat": off_beat.mean(),
        "syncopated notes": (off_beat & (position % beat + length > beat + 0.01)).mean(),
        "notes over a barline": (position + length > bar + 0.01).mean(),
        "time in rests": 1 - length.sum() / span,
        "long notes": is_long.mean(),
        "has a pickup": position[0] > 0,
        "length of the last note": np.log2(length[-1] / np.median(length)),
        "last note fills its bar": position[-1] == 0 and length[-1] >= bar,
    }


def _repetition(tune: Score) -> dict[str, float]:
    number, position = _places(tune)
    bars = [number == each for each in range(max(int(number[-1]) + 1, 1))]
    rhythms = [tuple(position[each].round(2)) for each in bars]
    contents = [(rhythm, *tune.pitch[each]) for rhythm, each in zip(rhythms, bars, strict=True)]

    def repeated(values: np.ndarray, count: int) -> float:
        runs = sliding_window_view(values, min(count, len(values)))
        return 1 - len(np.unique(runs, axis=0)) / len(runs)

    def agreement(items: list, lag: int) -> float:
        return sum(a == b for a, b in zip(items, items[lag:], strict=False)) / len(items)

    return {
        "distinct bars": len(set(contents)) / len(bars),
        "distinct rhythms of bars": len(set(rhythms)) / len(bars),
        "bar 5 restates bar 1": contents[4:5] == contents[:1],
        **{f"bars like the one {lag} before": agreement(contents, lag) for lag in (1, 2, 4)},
        "rhythms like the one 2 before": agreement(rhythms, 2),
        **{f"returning runs of {count} notes": repeated(tune.pitch, count) for count in (3, 8)},
        "returning runs of 4 intervals": repeated(np.diff(tune.pitch), 4),
    }
