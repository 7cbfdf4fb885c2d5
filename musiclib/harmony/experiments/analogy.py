"""The analogy experiment of Chuan et al. (2018), and our test of transposition as a rotation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from musiclib.harmony.embedding import Embedding, Neighbour, Vectors, unit
from musiclib.harmony.names import FIFTHS, TRIADS, triad
from musiclib.harmony.slices import transposed
from musiclib.harmony.storage import EmbeddingLike, load_embedding
from musiclib.score.model import Floats

# Each progression's two chords, above a tonic of C.
PROGRESSIONS = {
    "I→V": (triad(0, "major"), triad(7, "major")),
    "I→vi": (triad(0, "major"), triad(9, "minor")),
    "i→v": (triad(0, "minor"), triad(7, "minor")),
}

_TIE = 1e-5  # similarities closer than this are equal, up to rounding


@dataclass(frozen=True)
class Analogy:
    """The best answers to "a is to b as c is to ?", by adding vectors and by rotating them.

    Where c is no transposition of a, ``expected`` is None and there is no rotation to apply.
    """

    expected: int | None
    by_adding: list[Neighbour]
    by_rotating: list[Neighbour]


@dataclass(frozen=True)
class AnalogyAccuracy:
    """The share of the questions that each method gets right with its first answer.

    Answers come from the whole vocabulary, except in the easier ``by_adding_among_triads``. A right
    answer that ties with others, k in all, counts as 1/k.
    """

    questions: int
    by_adding: float
    by_adding_among_triads: float
    by_rotating: float


def progression_angles(embedding: Embedding, progression: str = "I→V") -> Floats:
    """Measure the angle between a progression's vectors in each two keys.

    Parameters
    ----------
    embedding : Embedding
    progression : {"I→V", "I→vi", "i→v"}

    Returns
    -------
    ndarray, shape (12, 12)
        Degrees, with the tonics in fifths from C. NaN where a chord has no vector.
    """
    start, end = (transposed(chord, FIFTHS) for chord in PROGRESSIONS[progression])
    moves = unit((embedding.directions(end) - embedding.directions(start)).astype(float))
    return np.degrees(np.arccos(np.clip(moves @ moves.T, -1, 1)))


def angles_by_steps(angles: Floats) -> Floats:
    """Group angles by how far apart their two keys are.

    Parameters
    ----------
    angles : ndarray, shape (12, 12)
        From ``progression_angles``.

    Returns
    -------
    ndarray, shape (6, 12)
        A row for each distance, from 1 to 6 steps round the circle of fifths.
    """
    return np.array([np.roll(angles, -steps, axis=1).diagonal() for steps in range(1, 7)])


def fit_rotation(embedding: Embedding, semitones: int, *, held_out: ArrayLike = TRIADS) -> Vectors:
    """Fit the rotation that best transposes a slice.

    This is the orthogonal Procrustes problem, with more weight on common slices.

    Parameters
    ----------
    embedding : Embedding
    semitones : int
    held_out : array of int
        Slices that take no part in the fit, before or after transposition.

    Returns
    -------
    ndarray, shape (size, size)
        An orthogonal matrix, to apply as ``vector @ matrix``.
    """
    moved = transposed(embedding.slices, semitones)
    usable = embedding.knows(moved) & ~np.isin([embedding.slices, moved], held_out).any(axis=0)
    weights = np.sqrt(embedding.counts[usable, None], dtype=np.float32)
    before, after = embedding.units[usable], embedding.directions(moved[usable])
    left, _, right = np.linalg.svd((weights * before).T @ after)
    return left @ right


def solve_analogy(
    embedding: EmbeddingLike, a: str | int, b: str | int, c: str | int, *, count: int = 5
) -> Analogy:
    """Answer "a is to b as c is to ?".

    Adding finds the slices nearest to b − a + c, other than those three (Mikolov et al. 2013).
    Rotating turns b by the transposition from a to c, fitted without any chord of the question.

    Parameters
    ----------
    embedding : Embedding, name or path
        As ``load_embedding`` takes it.
    a, b, c : str or int
        Chord names or slices.
    count : int
        How many answers each method gives.

    Returns
    -------
    Analogy

    Examples
    --------
    >>> solve_analogy("ours", "C", "G", "D").by_rotating[0].name
    'A'
    """
    embedding = load_embedding(embedding)
    asked = [embedding.require(chord) for chord in (a, b, c)]
    start, end, other_start = embedding.directions(asked)
    intervals = np.flatnonzero(transposed(asked[0], np.arange(12)) == asked[2])
    expected = int(transposed(asked[1], intervals[0])) if len(intervals) else None
    skip = [each for each in asked if each != expected]
    by_adding = embedding.nearest(end - start + other_start, count=count, skip=skip)
    if expected is None:
        return Analogy(None, by_adding, [])
    rotation = fit_rotation(embedding, intervals[0], held_out=[*TRIADS, *asked, expected])
    return Analogy(expected, by_adding, embedding.nearest(end @ rotation, count=count, skip=skip))


def analogy_accuracy(embedding: Embedding) -> AnalogyAccuracy:
    """Carry each progression from every key to every other.

    Rotations are fitted on slices that are not triads. A question whose answer is one of its own
    chords is not asked, and one about a triad that has no vector counts as wrong.

    Returns
    -------
    AnalogyAccuracy
    """
    starts, ends = (
        transposed(np.array(chords)[:, None], FIFTHS).ravel()
        for chords in zip(*PROGRESSIONS.values(), strict=True)
    )
    everything = np.ones(len(embedding.slices), bool)
    triads = np.isin(embedding.slices, TRIADS)
    credits = []
    for semitones in range(1, 12):
        questions = np.array([starts, ends, transposed(starts, semitones)])
        answers = transposed(ends, semitones)
        a, b, c = embedding.directions(questions)
        not_asked = (questions[..., None] != embedding.slices).all(axis=0)
        attempts = (
            (b - a + c, everything),
            (b - a + c, triads),
            (b @ fit_rotation(embedding, semitones), everything),
        )
        is_answer = answers[:, None] == embedding.slices
        credit = np.array(
            [_credit(embedding, guess, not_asked & among, is_answer) for guess, among in attempts]
        )
        credit *= embedding.knows(questions).all(axis=0)
        credits.append(credit[:, (questions != answers).all(axis=0)])
    outcomes = np.hstack(credits)
    return AnalogyAccuracy(outcomes.shape[1], *outcomes.mean(axis=1).tolist())


def _credit(
    embedding: Embedding, guesses: Vectors, allowed: np.ndarray, is_answer: np.ndarray
) -> Floats:
    """For each guess, 1/k if the answer is among the k allowed slices that tie for nearest.

    ``allowed`` and ``is_answer`` have the shape (guesses, words).
    """
    similarity = np.where(allowed, guesses @ embedding.units.T, -np.inf)
    nearest = allowed & (similarity >= similarity.max(axis=1, keepdims=True) - _TIE)
    return (nearest & is_answer).sum(axis=1) / np.maximum(nearest.sum(axis=1), 1)
