"""Thinning a played keyboard part for the eye: a pianist's held keys are not each a voice."""

from dataclasses import replace

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notation.staves import staves
from musiclib.score.notes import EPSILON_QUARTERS


def in_two_voices(score: Score) -> Score:
    """The same onsets and pitches, with lengths changed so that no staff needs a third voice.

    One voice moves from each onset to the next. The other keeps long notes, a chord at a time.
    """
    onset, end = score.onset_quarters.round(6), score.end_quarters.copy()
    for staff in staves(score):
        moments = np.split(staff.notes, np.flatnonzero(np.diff(onset[staff.notes])) + 1)
        next_onsets = [*(score.onset_quarters[each[0]] for each in moments[1:]), np.inf]
        held_until = 0.0  # when the second voice is free again
        for notes, following in zip(moments, next_onsets, strict=True):
            start = score.onset_quarters[notes[0]]
            longest = notes[np.argmax(end[notes])]
            is_free = held_until < start + EPSILON_QUARTERS
            is_sustained = (
                end[longest] - start >= max(1, 2 * (following - start)) - EPSILON_QUARTERS
            )
            held = (end[notes] == end[longest]) & is_free & is_sustained
            if held.any():
                held_until = end[longest]
            if len(moving := notes[~held]):
                end[moving] = min(end[moving].max(), following)
    return replace(score, duration_quarters=end - score.onset_quarters)
