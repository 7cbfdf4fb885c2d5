import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib.viterbi import viterbi


@given(st.integers(0, 999), st.integers(1, 700), st.integers(2, 24), st.floats(0, 200))
def test_the_path_is_librosas(seed, steps, states, cost):
    scores = np.random.default_rng(seed).normal(0, 3, (steps, states))
    transitions = np.exp(-cost * (1 - np.eye(states)))
    transitions /= transitions.sum(axis=1)
    expected = librosa.sequence.viterbi(np.exp(scores - scores.max()).T, transitions)
    assert viterbi(scores, switch_cost=cost).tolist() == expected.tolist()


@pytest.mark.parametrize("cost", [1000, np.inf])
def test_early_evidence_decides_a_long_tie(cost):
    scores = np.zeros((1000, 2))
    scores[0, 1] = 1
    assert viterbi(scores, switch_cost=cost).all()


def test_no_steps_give_an_empty_path():
    assert viterbi(np.zeros((0, 2)), switch_cost=1).shape == (0,)
