"""Runs of notes that a tune shares with the training music, in any transposition and rhythm."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from musiclib.models.line import PITCHES
from musiclib.progress import with_checkpoints
from musiclib.score.model import Ints

COPIED_RUN_NOTES = 10  # shorter runs are common between unrelated tunes of one style

_CHANCE_NOTES = (5, 24)  # the bounds on ``RunIndex.chance_notes``
_BETWEEN_VOICES = 1000  # no interval is this wide


@dataclass(frozen=True)
class Run:
    """The tune's notes from ``first`` up to ``stop``, found in training piece number ``piece``."""

    first: int
    stop: int
    piece: int

    def __len__(self) -> int:
        return self.stop - self.first


class RunIndex:
    """The intervals of the training music's voices, given as (piece number, pitches)."""

    def __init__(self, voices: Sequence[tuple[int, Ints]]):
        steps = [np.append(_BETWEEN_VOICES, np.diff(pitches)) for _, pitches in voices]
        self._intervals = np.concatenate([*steps, [_BETWEEN_VOICES]]).astype(np.int16)
        self._ends = np.cumsum([len(each) for each in steps])
        self._pieces = [piece for piece, _ in voices]

    @cached_property
    def chance_notes(self) -> int:
        """The longest run that at least a quarter of the pieces share with some other piece.

        A run no longer than this says nothing about where a tune got it.
        """
        fewest, most = _CHANCE_NOTES
        piece = np.repeat(self._pieces, np.diff(self._ends, prepend=0))
        starts = np.flatnonzero(self._intervals != _BETWEEN_VOICES)
        run = np.zeros(len(starts), np.int64)  # equal for equal runs from those starts
        for notes in with_checkpoints(range(2, most + 1)):
            steps = self._intervals[starts + notes - 2]
            run = np.unique(run * 4 * _BETWEEN_VOICES + steps, return_inverse=True)[1]
            holder = np.zeros(len(run), np.int64)
            holder[run] = piece[starts]
            shared = np.isin(run, run[holder[run] != piece[starts]]) & (steps != _BETWEEN_VOICES)
            starts, run = starts[shared], run[shared]
            if 4 * len(np.unique(piece[starts])) < len(self._pieces):
                return max(notes - 1, fewest)
        return most

    def next_intervals(self, steps: tuple[int, ...]) -> Ints:
        """Every interval that follows these somewhere in the training music."""
        last = self._intervals[:-1]
        found = np.flatnonzero(last == steps[0]) + 1 if steps else np.arange(len(last))
        for step in steps[1:]:
            found = found[self._intervals[found] == step] + 1
        following = self._intervals[found]
        return np.unique(following[following != _BETWEEN_VOICES]).astype(np.int64)

    def runs(self, pitches: Ints) -> list[Run]:
        """The longest copied run that ends on each note, from the second on, if there is one."""
        steps = np.diff(pitches).tolist()
        places = {step: np.flatnonzero(self._intervals == step) for step in set(steps)}
        matched = np.zeros(len(self._intervals), np.int64)
        found = np.empty(0, np.int64)
        runs = []
        for note, step in enumerate(with_checkpoints(steps), 1):
            lengths = matched[places[step] - 1] + 1
            matched[found] = 0
            found = places[step]
            matched[found] = lengths
            if len(found):
                piece = self._pieces[self._ends.searchsorted(found[lengths.argmax()], side="right")]
                runs.append(Run(note - int(lengths.max()), note + 1, piece))
        return runs


class CopyLimit:
    """For one tune, the rule that no run of more than ``limit`` notes is in the index."""

    def __init__(self, index: RunIndex, limit: int):
        self.limit = limit
        self._next_intervals = cache(index.next_intervals)

    def forbidden(self, so_far: list[int]) -> NDArray[np.bool_]:
        """For each MIDI pitch, whether playing it next would make a longer copied run."""
        forbidden = np.zeros(PITCHES, bool)
        if len(so_far) >= self.limit:
            steps = tuple(after - before for before, after in pairwise(so_far[-self.limit :]))
            pitches = so_far[-1] + self._next_intervals(steps)
            forbidden[pitches[(pitches >= 0) & (pitches < PITCHES)]] = True
        return forbidden


def copied_share(runs: Sequence[Run], notes: int) -> float:
    """The share of a tune's notes that lie in copied runs of ``COPIED_RUN_NOTES`` or more."""
    copied = np.zeros(notes, bool)
    for run in runs:
        copied[run.first : run.stop] |= len(run) >= COPIED_RUN_NOTES
    return float(copied.mean())


def separate_runs(runs: Sequence[Run], *, shortest: int) -> list[Run]:
    """Runs that do not overlap, in the tune's order. Longer ones take their notes first."""
    chosen: list[Run] = []
    while runs := [run for run in runs if len(run) >= shortest]:
        best = max(runs, key=len)
        chosen.append(best)
        before = [Run(run.first, min(run.stop, best.first), run.piece) for run in runs]
        after = [Run(max(run.first, best.stop), run.stop, run.piece) for run in runs]
        runs = [run for run in before + after if run.first < run.stop]
    return sorted(chosen, key=lambda run: run.first)
