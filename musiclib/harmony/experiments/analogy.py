"""The paper's analogy experiment, and a test of whether transposition is a shift or a rotation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from musiclib.harmony.embedding import Embedding, Neighbour, Vectors, unit
from musiclib.harmony.experiments.keys import MODES
from musiclib.harmony.names import FIFTHS, triad
from musiclib.harmony.slices import transposed
from musiclib.score.model import Floats, Ints

# Each progression's two chords, above a tonic of C.
PROGRESSIONS = {
    "I→V": (triad(0, "major"), triad(7, "major")),
    "I→vi": (triad(0, "major"), triad(9, "minor")),
    "i→v": (triad(0, "minor"), triad(7, "minor")),
}
TRIADS = np.concatenate([triad(FIFTHS, mode) for mode in MODES])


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

    Answers come from the whole vocabulary, except in the easier ``by_adding_among_triads``.
    """

    questions: int
    by_adding: float
    by_adding_among_triads: float
    by_rotating: float


def progression_angles(embedding: Embedding, progression: str = "I→V") -> Floats:
    """Degrees (12, 12) between a progression's vectors on each two tonics, in fifths from C."""
    start, end = (transposed(chord, FIFTHS) for chord in PROGRESSIONS[progression])
    moves = unit((embedding.directions(end) - embedding.directions(start)).astype(float))
    return np.degrees(np.arccos(np.clip(moves @ moves.T, -1, 1)))


def angles_by_steps(angles: Floats) -> Floats:
    """The angles (6, 12) between keys that are 1 to 6 steps apart round the circle of fifths."""
    return np.array([np.roll(angles, -steps, axis=1).diagonal() for steps in range(1, 7)])


def fit_rotation(embedding: Embedding, semitones: int, *, held_out: ArrayLike = TRIADS) -> Vectors:
    """The orthogonal matrix R for which ``vector @ R`` best transposes a slice.

    This is the orthogonal Procrustes problem, with common slices weighted up. No pair of slices
    that holds one of ``held_out`` is used.
    """
    moved = transposed(embedding.slices, semitones)
    usable = embedding.knows(moved) & ~np.isin([embedding.slices, moved], held_out).any(axis=0)
    weights = np.sqrt(embedding.counts[usable, None], dtype=np.float32)
    before, after = embedding.units[usable], embedding.directions(moved[usable])
    left, _, right = np.linalg.svd((weights * before).T @ after)
    return left @ right


def solve_analogy(
    embedding: Embedding, a: str | int, b: str | int, c: str | int, *, count: int = 5
) -> Analogy:
    """Answer "a is to b as c is to ?", for chords such as ``"C"``, ``"G"`` and ``"D"``.

    Adding finds the slices nearest to b − a + c, other than those three (Mikolov et al. 2013).
    Rotating turns b by the transposition from a to c, fitted without any chord of the question.
    """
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
    """
    starts, ends = (
        transposed(np.array(chords)[:, None], FIFTHS).ravel()
        for chords in zip(*PROGRESSIONS.values(), strict=True)
    )
    everything = np.ones(len(embedding.slices), bool)
    triads = np.isin(embedding.slices, TRIADS)
    right = []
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
        chosen = [_nearest(embedding, guess, not_asked & among) for guess, among in attempts]
        solved = (np.array(chosen) == answers) & embedding.knows(questions).all(axis=0)
        right.append(solved[:, (questions != answers).all(axis=0)])
    outcomes = np.hstack(right)
    return AnalogyAccuracy(outcomes.shape[1], *outcomes.mean(axis=1).tolist())


def _nearest(embedding: Embedding, guesses: Vectors, allowed: np.ndarray) -> Ints:
    """The slice nearest to each guess, among those ``allowed`` (guesses, words)."""
    similarity = np.where(allowed, (guesses @ embedding.units.T).round(5), -np.inf)
    return embedding.slices[similarity.argmax(axis=1)]
