from dataclasses import replace

import numpy as np
import pytest

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import (
    TRIADS,
    analogy_accuracy,
    fit_rotation,
    progression_angles,
    solve_analogy,
)
from musiclib.harmony.names import chord_name
from musiclib.harmony.storage import load_embedding

ours = load_embedding("ours")
overlap = load_embedding("overlap")
shuffled = load_embedding("shuffled")


def test_angles_match_a_sum_done_by_hand():
    # C→G is +B +D −C −E, and G→D is +F# +A −G −B: they share only B, with opposite signs.
    assert progression_angles(overlap)[0, 1] == pytest.approx(np.degrees(np.arccos(-1 / 4)))


def test_the_rotation_of_note_overlap_is_the_relabelling_of_its_notes():
    assert fit_rotation(overlap, 7) == pytest.approx(np.roll(np.eye(12), 7, axis=1), abs=1e-3)


def test_no_triad_takes_part_in_fitting_a_rotation():
    vectors = ours.vectors.copy()
    vectors[np.isin(ours.slices, TRIADS)] *= np.linspace(-1, 2, vectors.shape[1])
    assert np.array_equal(fit_rotation(replace(ours, vectors=vectors), 7), fit_rotation(ours, 7))


def test_rotating_solves_analogies_that_adding_does_not():
    assert analogy_accuracy(ours).by_rotating >= 0.9 > analogy_accuracy(ours).by_adding
    assert analogy_accuracy(load_embedding("shuffled-within")).by_rotating >= 0.9
    assert analogy_accuracy(shuffled).by_rotating < 0.2
    answer = solve_analogy(ours, "C", "G", "D")
    assert chord_name(answer.expected) == answer.by_rotating[0].name == "A"
    assert solve_analogy(ours, "C", "G", "Dm").by_rotating == []


def test_adding_solves_analogies_in_a_space_built_of_shifts():
    roots, modes = np.eye(14)[:12], np.eye(14)[12:]
    vectors = np.vstack([roots + modes[0], roots + modes[1]]).astype(np.float32)
    shifts = Embedding(TRIADS, vectors, np.ones(24, int), np.zeros(14, np.float32))
    assert solve_analogy(shifts, "C", "Cm", "D").by_adding[0].name == "Dm"


def test_a_tie_gets_its_share_whatever_the_order_of_the_vocabulary():
    same = Embedding(TRIADS, np.ones((24, 2), np.float32), np.ones(24, int), np.zeros(2))
    # All triads tie but the question's own: three, or two where c is b.
    assert 1 / 22 <= analogy_accuracy(same).by_adding <= 1 / 21
    backwards = replace(overlap, slices=overlap.slices[::-1], vectors=overlap.vectors[::-1])
    shares = [analogy_accuracy(each).by_adding_among_triads for each in (overlap, backwards)]
    assert shares[0] == pytest.approx(shares[1])
