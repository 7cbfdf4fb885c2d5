"""Keeping a tune's mixture of pitches, intervals and repetition near that of its guide.

A model that remembers its own output feeds on it: the pitches and figures that it has used become
likelier, until it circles a few. So, as in the histogram matching of texture synthesis, whatever
the tune has had more of than its guide by now is made less likely, and the reverse.
"""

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
# Each histogram's first bin, when all are laid end to end.
_INTERVALS, _MOTIONS, _FIGURES, _BINS = PITCHES + np.array([0, 9, 13, 16])


def rhythm_balance(guide: Events, line: Line, codes: Ints) -> Floats:
    """A weight for each of these ``rhythm_codes`` as the last of the line."""
    first, stop = guide.onset.searchsorted(line.onset[[0, -1]])
    own, wanted = (
        np.count_nonzero(each == codes[:, None], axis=1)
        for each in (line.rhythm[:-1], guide.rhythm[first:stop])
    )
    return np.exp(-_GAIN * np.clip(own - wanted, -_MOST_EXCESS, _MOST_EXCESS))


def pitch_balance(guide: Events, line: Line) -> Floats:
    """A weight for each pitch as the last of the line, from four histograms."""
    pitches = line.note_symbols[:-1]
    times = line.onset[0], line.onset[-1], line.onset[-1] + line.beat_length[-1]
    first, stop, soon = guide.onset[guide.notes].searchsorted(times)
    if len(pitches) < 2 or stop - first < 2:
        return np.ones(PITCHES)
    own, wanted = _histograms(pitches), _histograms(guide.pitches[first:stop])
    excess = np.clip(own - wanted * len(pitches) / (stop - first), -_MOST_EXCESS, _MOST_EXCESS)
    due = guide.pitches[first:soon]
    excess[due[own[due] == 0]] -= _UNUSED_PITCH
    excess[_MOTIONS:_FIGURES] *= _MOTION_WEIGHT

    figure = np.zeros(PITCHES, np.int64)
    follows_two = (pitches[:-2] == pitches[-2]) & (pitches[1:-1] == pitches[-1])
    figure[pitches[2:][follows_two]] = 1
    figure[pitches[3:][follows_two[1:] & (pitches[:-3] == pitches[-3:][0])]] = 2
    weights = np.exp(-_GAIN * excess[_bins(pitches[-2], pitches[-1], _PITCH, figure)].sum(axis=0))
    is_guides = np.bincount(np.abs(np.diff(guide.pitches)), minlength=PITCHES) > 0
    return weights * np.where(is_guides[np.abs(_PITCH - pitches[-1])], 1, _UNUSED_INTERVAL)


def _bins(second_last: Ints, last: Ints, pitch: Ints, figure: Ints) -> Ints:
    """Each note's bin (4, notes) by pitch, interval, motion, and the figure that it ends.

    The motion goes on, turns, turns back to the note before last, or involves a repeated note.
    The ``figure`` is 1 if the last three notes have come before, and 2 if the last four have.
    """
    interval = pitch - last
    turn = np.sign(interval * (last - second_last))
    motion = np.where((turn < 0) & (pitch == second_last), 3, turn + 1)
    size = _INTERVAL_EDGES.searchsorted(interval, side="right")
    return np.array([pitch, _INTERVALS + size, _MOTIONS + motion, _FIGURES + figure])


def _histograms(pitches: Ints) -> Ints:
    padded = np.concatenate([pitches[:1], pitches[:1], pitches])
    threes = (padded[:-2] * PITCHES + padded[1:-1]) * PITCHES + pitches
    fours = threes * PITCHES + np.append(0, padded[:-3])
    figure = np.full(len(pitches), 2)
    for codes in (threes, fours):
        figure[np.unique(codes, return_index=True)[1]] -= 1
    bins = _bins(padded[:-2], padded[1:-1], pitches, figure)
    return np.bincount(bins.ravel(), minlength=_BINS)
