"""Naming notes, as places on the line of fifths: C is 0, G is 1 and F is -1."""

import numpy as np

from musiclib.score.model import Score
from musiclib.score.notes import UNSPELLED, Ints
from musiclib.score.theory import LETTER_SEMITONES, LETTERS_BY_FIFTHS, MODE_FIFTHS

_DOUBLE_ACCIDENTALS = range(-15, 20)  # from F double flat to B double sharp
_NEIGHBOURS = 9


def spellings(score: Score) -> Ints:
    """Each note's spelling: the file's, or else one that suits the signature and the notes near it.

    A chromatic note that moves a semitone to a note of the scale takes another letter than that
    note. Any other leans to the sharp or the flat side with its neighbours.
    """
    is_given = (score.spelling != UNSPELLED) & np.isin(score.spelling, _DOUBLE_ACCIDENTALS)
    if is_given.all():
        return score.spelling
    signatures = score.written_signatures()
    in_force = score.signature_indices()
    sharps = np.array([each.sharps for each in signatures])[in_force]
    is_minor = np.array([MODE_FIFTHS.get(each.mode, 0) > 1 for each in signatures])[in_force]
    # Counted from the signature's major tonic, the scale runs from -1 to 5.
    flattest = np.where(is_minor, -2, -3)
    degree = (7 * score.pitch - sharps - flattest) % 12 + flattest
    other = np.where(degree > 0, degree - 12, degree + 12)
    is_open = np.where(is_minor, degree == 9, (degree == 8) | (degree == 7) | (degree == -3))

    weights = np.ones(_NEIGHBOURS)
    flats = np.convolve((degree < -1) & ~is_open | (degree == -3), weights)
    raised = np.convolve((degree > 5) & (degree < 8), weights)
    leans_flat = (flats > raised)[_NEIGHBOURS // 2 :][: len(degree)]
    chosen = np.where(is_open & (degree > 7) & leans_flat, other, degree)

    order = np.argsort(score.part, kind="stable")
    following = np.empty_like(order)
    following[order] = np.roll(order, -1)
    step = score.pitch[following] - score.pitch
    resolves = is_open & (abs(step) == 1) & (abs(degree[following] - 2) <= 3)
    resolves &= score.onset_quarters[following] > score.onset_quarters
    chosen = np.where(resolves, degree[following] + 5 * step, chosen)
    return np.where(is_given, score.spelling, sharps + chosen)


def letter_and_octave(pitch: int, spelling: int) -> tuple[str, int, int]:
    """A spelled pitch's letter, alteration in semitones, and octave.

    >>> letter_and_octave(59, -7)
    ('C', -1, 4)
    """
    alter, place = divmod(spelling + 1, 7)
    letter = LETTERS_BY_FIFTHS[place]
    return letter, alter, (pitch - alter - LETTER_SEMITONES[letter]) // 12 - 1
