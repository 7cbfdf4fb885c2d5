"""How a player would shape the notes: accents on strong beats, and a breath after each phrase.

No note starts earlier or later than it is written, so whatever follows the sound stays in step.
"""

import numpy as np

from musiclib.score.model import EPSILON_QUARTERS, Floats, Score
from musiclib.score.phrases import phrase_bars, phrase_starts

_DOWNBEAT, _BEAT, _OFFBEAT = 1.0, 0.86, 0.74  # amplitudes
_PHRASE_END = 0.85
_BREATH_S, _MOST_OF_A_NOTE = 0.16, 0.3
_MOST_ONSETS = 20_000  # a longer piece is not divided into phrases
_MOST_DYNAMICS = 10  # with more velocities than that, it is already a performance


def expression(score: Score) -> tuple[Floats, Floats]:
    """Each note's amplitude, up to 1, and the seconds by which it is released early.

    Examples
    --------
    >>> tune = Score.from_notes([(0, 1, 60), (1, 0.5, 62), (1.5, 0.5, 64), (2, 2, 65)])
    >>> expression(tune)[0].tolist()
    [1.0, 0.86, 0.74, 0.86]
    """
    gains, breaths = np.ones(len(score)), np.zeros(len(score))
    if not len(score) or len(np.unique(score.velocity)) > _MOST_DYNAMICS:
        return gains, breaths
    downbeats = np.array([run.downbeat_quarters for run in score.bar_runs])
    run = np.maximum(downbeats.searchsorted(score.onset_quarters + EPSILON_QUARTERS) - 1, 0)
    since = score.onset_quarters - downbeats[run] + EPSILON_QUARTERS
    bar, beat = np.array([(r.meter.bar_quarters, r.meter.beat_quarters) for r in score.bar_runs]).T
    on_bar, on_beat = (since % unit[run] < 2 * EPSILON_QUARTERS for unit in (bar, beat))
    gains = np.select([on_bar, on_beat], [_DOWNBEAT, _BEAT], _OFFBEAT)

    ends_a_phrase = np.isin(score.end_quarters.round(4), _phrase_onsets(score))
    held_s = score.seconds(score.end_quarters) - score.seconds(score.onset_quarters)
    breaths[ends_a_phrase] = np.minimum(_BREATH_S, _MOST_OF_A_NOTE * held_s[ends_a_phrase])
    return gains * np.where(ends_a_phrase, _PHRASE_END, 1), breaths


def _phrase_onsets(score: Score) -> Floats:
    """When the top part starts each phrase after its first, in quarters to four places."""
    onsets = np.unique(score.onset_quarters[score.part == score.part.min()])
    onsets = onsets[np.diff(onsets, append=score.length_quarters) > 1e-4]
    if not 1 < len(onsets) <= _MOST_ONSETS:
        return np.empty(0)
    bars = (np.append(onsets, score.length_quarters) - onsets[0]) / score.meter.bar_quarters
    return onsets[phrase_starts(bars[:-1], bars[-1], phrase_bars(score.meter))[1:]].round(4)
