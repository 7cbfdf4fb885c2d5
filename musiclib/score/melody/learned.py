"""The melody where the file does not say: from the network's probabilities to one line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from musiclib.score.melody.lines import is_single_line, notes_by_part, top_notes, with_rests_filled
from musiclib.score.melody.names import Role, are_instrumental
from musiclib.score.melody.network import LEADING, SONG, SUNG, Weights, note_probabilities
from musiclib.score.melody.stated import part_roles
from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Ints

# These two were chosen on the validation pieces.
_LEAST_PROBABILITY = 0.35
_LEAST_SONG_PROBABILITY = 0.6

_WHOLE_PART_SHARE = 0.6  # of a single-line part's notes that must be chosen for all to be
_MOST_INTERLUDE_SHARE = 0.65  # of the top line; a piece whose singer waits longer is no song


@dataclass(frozen=True, eq=False)
class LearnedLine:
    """The indices of a melody's notes, and whether they were chosen as a song's."""

    notes: Ints
    is_song: bool


def learned_line(score: Score, weights: Weights) -> LearnedLine:
    """The sung line of a song, or the leading line of an instrumental piece."""
    probabilities = note_probabilities(score, weights)
    in_front = (np.array(part_roles(score)) != Role.ACCOMPANIMENT)[score.part]
    if not in_front.any():
        in_front = ~in_front
    sounds_like_song = probabilities[:, SONG].mean() > _LEAST_SONG_PROBABILITY
    probabilities[~in_front] = 0
    top = top_notes(score, np.flatnonzero(in_front))
    if sounds_like_song and not are_instrumental(score.part_names):
        notes = _likely_line(score, probabilities[:, SUNG])
        in_interludes = len(with_rests_filled(score, notes, top)) - len(notes)
        if in_interludes < _MOST_INTERLUDE_SHARE * len(top):
            return LearnedLine(notes, is_song=True)
    # With no singer to wait for, whatever sounds in a long rest is what a listener follows.
    notes = with_rests_filled(score, _likely_line(score, probabilities[:, LEADING]), top)
    return LearnedLine(notes, is_song=False)


def _likely_line(score: Score, probability: NDArray[np.float32]) -> Ints:
    """The likeliest note of each onset, if likely enough, or the whole of a part that has most."""
    order = np.lexsort((probability, score.onset_quarters.round(6)))
    best = order[np.diff(score.onset_quarters[order], append=np.inf) > EPSILON_QUARTERS]
    is_chosen = np.zeros(len(score), bool)
    is_chosen[best] = probability[best] > _LEAST_PROBABILITY

    parts = notes_by_part(score)
    likeliest_first = sorted(parts.values(), key=lambda notes: -probability[notes].sum())
    line = np.zeros(0, np.int64)
    for notes in likeliest_first:
        if is_chosen[notes].mean() < _WHOLE_PART_SHARE:
            break
        if not is_single_line(top := top_notes(score, notes), notes):
            break
        line = with_rests_filled(score, line, top)
    return line if len(line) else np.flatnonzero(is_chosen)
