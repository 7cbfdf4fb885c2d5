"""Keeping a tune's mixture of pitches, intervals and repetition near that of its guide.

A model that remembers its own output feeds on it: the pitches and figures that it has used become
likelier, until it circles a few. So, as in the histogram matching of texture synthesis, whatever
the tune has had more of than its guide by now is made less likely, and the reverse.
"""

from itertools import pairwise

import numpy as np

from musiclib.generation.events import Events
from musiclib.models.line import PITCHES, Line
from musiclib.score.model import Floats, Ints

_GAIN = 0.4  # in log weight, for each note too many or too few
_MOST_EXCESS = 5
_UNUSED_PITCH = 4  # a pitch of the guide's that the tune lacks counts as this many more too few
_UNUSED_INTERVAL = 0.15  # the weight of an interval that the guide never has
_MOTION_WEIGHT = 1.5
_PITCH = np.arange(PITCHES)
_INTERVAL_EDGES = np.array([-7, -4, -2, 0, 1, 3, 5, 8])  # steps, thirds, fourths and fifths, leaps
# Four histograms are laid end to end: of pitches, and from these bins on, of the rest.
_INTERVALS, _MOTIONS, _FIGURES, _BINS = PITCHES, PITCHES + 9, PITCHES + 13, PITCHES + 16


class Balance:
    """Weights for a line's last event, from the guide's events over the same time."""

    def __init__(self, guide: Events):
        self._guide = guide
        is_used = np.bincount(np.abs(np.diff(guide.pitches)), minlength=PITCHES) > 0
        self._interval_weights = np.where(is_used, 1, _UNUSED_INTERVAL)

    def rhythm_weights(self, line: Line, codes: Ints) -> Floats:
        """A weight for each of these rhythm codes."""
        first, stop = self._guide.onset.searchsorted(line.onset[[0, -1]])
        own, wanted = (
            (each == codes[:, None]).sum(axis=1)
            for each in (line.rhythm[:-1], self._guide.rhythm[first:stop])
        )
        return np.exp(-_GAIN * (own - wanted).clip(-_MOST_EXCESS, _MOST_EXCESS))

    def pitch_weights(self, line: Line) -> Floats:
        """A weight for each pitch."""
        guide, pitches, now = self._guide, line.note_symbols[:-1], line.onset[-1]
        times = line.onset[0], now, now + line.beat_length[-1]
        first, stop, soon = guide.note_onsets.searchsorted(times).tolist()
        if len(pitches) < 2 or stop - first < 2:
            return np.ones(PITCHES)
        own, wanted = _histograms(pitches), _histograms(guide.pitches[first:stop])
        excess = (own - wanted * (len(pitches) / (stop - first))).clip(-_MOST_EXCESS, _MOST_EXCESS)
        due = guide.pitches[first:soon]
        excess[due[own[due] == 0]] -= _UNUSED_PITCH
        excess[_MOTIONS:_FIGURES] *= _MOTION_WEIGHT

        interval = _PITCH - pitches[-1]
        sizes, motions = _interval_bins(pitches[-1] - pitches[-2], interval)
        total = excess[:PITCHES] + excess[sizes] + excess[motions] + excess[_figure_bins(pitches)]
        return np.exp(-_GAIN * total) * self._interval_weights[np.abs(interval)]


def _interval_bins(before: Ints, interval: Ints) -> tuple[Ints, Ints]:
    """Bins by size, and by motion: it turns, involves a repeated note, goes on, or turns back."""
    turn = np.sign(interval * before)
    motion = np.where((turn < 0) & (interval == -before), 3, turn + 1)
    return _INTERVALS + _INTERVAL_EDGES.searchsorted(interval, side="right"), _MOTIONS + motion


def _figure_bins(pitches: Ints) -> Ints:
    """For each next pitch, whether it ends a new figure, or three or four notes heard before."""
    bins = np.full(PITCHES, _FIGURES)
    follows_two = (pitches[:-2] == pitches[-2]) & (pitches[1:-1] == pitches[-1])
    bins[pitches[2:][follows_two]] = _FIGURES + 1
    bins[pitches[3:][follows_two[1:] & (pitches[:-3] == pitches[-3:][0])]] = _FIGURES + 2
    return bins


def _histograms(pitches: Ints) -> Ints:
    padded = np.concatenate([pitches[:1], pitches[:1], pitches])
    intervals = padded[1:] - padded[:-1]
    bins = np.concatenate([pitches, *_interval_bins(intervals[:-1], intervals[1:])])
    counts = np.bincount(bins, minlength=_BINS)
    triples = ((padded[:-2] * PITCHES + padded[1:-1]) * PITCHES + pitches).tolist()
    threes, fours = len(set(triples)), 1 + len(set(pairwise(triples)))
    counts[_FIGURES:] = threes, fours - threes, len(pitches) - fours
    return counts
