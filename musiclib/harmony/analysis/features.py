"""The analysis network's inputs: what each pitch class does in each beat. No spelling is used."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from musiclib.harmony.slices import beat_edges_quarters
from musiclib.score.model import EPSILON_QUARTERS, Score

_STEPS = 4  # in a beat
_OCTAVES = 11
_SLACK_STEPS = 0.2  # a note that is this early or late still counts as on time
_LONGEST_GAP_STEPS = 1  # between two notes of a melodic step


class Inputs(Protocol):
    """What the network reads: a count of beats, and features (beats, 12, features) for a run."""

    def __len__(self) -> int: ...

    def window(self, start: int, stop: int) -> NDArray[np.float32]: ...


class BeatFeatures:
    """Describes any run of a score's beats, in time and memory that follow the run's length.

    Parameters
    ----------
    score : Score
        With at least one note.
    """

    def __init__(self, score: Score) -> None:
        edges = beat_edges_quarters(score)
        starts = score.beat_starts_quarters()
        downbeats = [run.downbeat_quarters for run in score.bar_runs]
        run = np.maximum(np.searchsorted(downbeats, starts + EPSILON_QUARTERS) - 1, 0)
        beat_quarters = np.array([each.meter.beat_quarters for each in score.bar_runs])[run]
        bar_quarters = np.array([each.meter.bar_quarters for each in score.bar_runs])[run]
        grid = np.append(starts, starts[-1] + beat_quarters[-1]), _STEPS * np.arange(len(edges))

        self._beats = len(starts)
        self._pitch = score.pitch
        onset = np.interp(score.onset_quarters, *grid) + _SLACK_STEPS
        self._first = np.minimum(onset, _STEPS * len(starts) - 1).astype(np.int64)
        end = np.ceil(np.interp(score.end_quarters, *grid) - _SLACK_STEPS).astype(np.int64)
        self._stop = np.maximum(end, self._first + 1)

        bars = score.bar_starts_quarters()
        self._bar = np.searchsorted(bars, starts + EPSILON_QUARTERS) - 1
        into_bar = (starts - bars[self._bar]) / bar_quarters
        self._of_beat = np.column_stack(
            [
                np.isclose(into_bar, 0),
                np.isclose(into_bar, 0.5),
                np.isclose(into_bar + beat_quarters / bar_quarters, 1),
                beat_quarters / bar_quarters,
                np.log2(beat_quarters).clip(-1, 1),
                np.exp(-np.arange(len(starts)) / 8),
                np.exp(-np.arange(len(starts))[::-1] / 8),
                np.full(len(starts), np.log2(len(starts) / 256).clip(-2, 2) / 2),
            ]
        )

        profile = np.bincount(score.pitch % 12, np.sqrt(score.duration_quarters), 12)
        self._of_pitch_class = np.zeros((12, 3))
        self._of_pitch_class[score.key.tonic, int(score.key.mode == "minor")] = 1
        self._of_pitch_class[:, 2] = 6 * profile / profile.sum()
        # The tonic of the major key that has the signature in force, or -1 with no signature.
        tonics = np.array([-1, *(each.sharps * 7 % 12 for each in score.key_signatures)])
        changes = [each.start_quarters for each in score.key_signatures]
        self._signature = tonics[np.searchsorted(changes, edges[:-1] + EPSILON_QUARTERS)]

    def __len__(self) -> int:
        return self._beats

    def window(self, start: int, stop: int) -> NDArray[np.float32]:
        """Describe the beats from ``start`` up to ``stop``.

        Parameters
        ----------
        start, stop : int

        Returns
        -------
        ndarray, shape (beats, 12, features)
            Transposing the music only rotates the middle axis.
        """
        beats = stop - start
        sounding, struck, ending = self._piano_rolls(start, stop)
        silent = ~sounding.any(axis=1, keepdims=True)
        lowest = np.where(silent, 999, sounding.argmax(axis=1)[:, None])
        highest = np.where(
            silent, -1, 12 * _OCTAVES - 1 - sounding[:, ::-1].argmax(axis=1)[:, None]
        )
        beat_lowest = lowest.reshape(beats, _STEPS).min(axis=1, keepdims=True)

        def by_step(marks: NDArray) -> NDArray:
            """From (steps, pitches or pitch classes) to (beats, 12, steps in a beat)."""
            return marks.reshape(beats, _STEPS, -1, 12).max(axis=2).transpose(0, 2, 1)

        def marked(pitch: NDArray) -> NDArray:
            return (pitch % 12 == np.arange(12)) & (pitch >= 0) & (pitch < 999)

        # A note that is reached or left by step is more likely to lie outside the chord.
        reached, left = struck & _a_step_from(ending, -1), ending & _a_step_from(struck, 1)
        octaves = sounding.reshape(beats, _STEPS, _OCTAVES, 12).max(axis=1)
        present = octaves.any(axis=1)
        height = (12 * octaves.argmax(axis=1) + np.arange(12)) * present
        steps, top = by_step(sounding), by_step(marked(highest))

        bar_starts = np.flatnonzero(np.diff(self._bar[start:stop], prepend=-2))
        bar_beats = np.diff(bar_starts, append=beats)
        bar_share = np.add.reduceat(steps.mean(axis=2), bar_starts) / bar_beats[:, None]
        bar_lowest = np.minimum.reduceat(beat_lowest, bar_starts)

        columns = [
            *(steps, by_step(struck), by_step(marked(lowest)), top[..., 0], top.mean(axis=2)),
            *(present, octaves.sum(axis=1) / 2, marked(beat_lowest)),
            *(
                (72 - height) / 24 * present,
                np.exp((beat_lowest - height).clip(max=0) / 6) * present,
            ),
            *(by_step(reached).any(axis=2), by_step(left).any(axis=2)),
            *(bar_share.repeat(bar_beats, axis=0), marked(bar_lowest).repeat(bar_beats, axis=0)),
            marked(self._signature[start:stop, None]),
            self._of_pitch_class[None].repeat(beats, axis=0),
            self._of_beat[start:stop, None].repeat(12, axis=1),
        ]
        stacked = [each.reshape(beats, 12, -1) for each in columns]
        return np.concatenate(stacked, axis=2, dtype=np.float32)

    def _piano_rolls(self, start: int, stop: int) -> tuple[NDArray, NDArray, NDArray]:
        """Which pitches sound, are struck, and sound for the last time, each as (steps, 132)."""
        steps = _STEPS * (stop - start)
        begun = slice(np.searchsorted(self._first, _STEPS * stop))
        notes = np.flatnonzero(self._stop[begun] > _STEPS * start)
        first, end = self._first[notes] - _STEPS * start, self._stop[notes] - _STEPS * start
        pitch = self._pitch[notes]
        changes = np.zeros((steps + 1, 12 * _OCTAVES), np.int32)
        np.add.at(changes, (first.clip(0), pitch), np.int32(1))
        np.add.at(changes, (end.clip(max=steps), pitch), np.int32(-1))
        struck, ending = np.zeros((2, steps, 12 * _OCTAVES), bool)
        struck[first[first >= 0], pitch[first >= 0]] = True
        ending[end[end <= steps] - 1, pitch[end <= steps]] = True
        return changes[:-1].cumsum(axis=0, dtype=np.int32) > 0, struck, ending


def _a_step_from(roll: NDArray, direction: int) -> NDArray:
    """Where ``roll`` has a pitch one or two semitones away, just before (-1) or after (1)."""
    near = np.zeros_like(roll)
    for semitones in (-2, -1, 1, 2):
        near |= np.roll(roll, semitones, axis=1)
    padded = np.pad(near, [(_LONGEST_GAP_STEPS + 1,) * 2, (0, 0)])
    found = np.zeros_like(roll)
    for gap in range(1, _LONGEST_GAP_STEPS + 2):
        found |= padded[_LONGEST_GAP_STEPS + 1 + direction * gap :][: len(roll)]
    return found
