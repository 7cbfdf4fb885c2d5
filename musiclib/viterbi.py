"""The most likely sequence of states (Viterbi 1967), when every change of state costs the same."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def viterbi(scores: ArrayLike, *, switch_cost: float) -> NDArray[np.int64]:
    """Find the path with the highest total score, less ``switch_cost`` for each change of state.

    Parameters
    ----------
    scores : array, shape (steps, states)
        How well each state fits each step, such as its log probability. For two states with
        known log odds, pass ``np.outer(log_odds, [0, 1])``.
    switch_cost : float
        The log odds of staying in a state rather than moving to a given other. Not negative.

    Returns
    -------
    ndarray of int, shape (steps,)
        The state at each step.

    Examples
    --------
    >>> viterbi([[2, 0], [0, 1], [2, 0], [0, 3]], switch_cost=1).tolist()
    [0, 0, 0, 1]
    """
    scores = np.asarray(scores, float)
    path = np.zeros(len(scores), np.int64)
    if not len(scores):
        return path
    leads = _forward(scores, switch_cost)
    # A best path enters a state just after the last step at which that state trailed by more
    # than the cost of a switch, so the path is traced back one whole run at a time.
    steps = np.arange(1, len(scores) + 1)
    trailing = leads < -switch_cost
    entered = np.maximum.accumulate(trailing.T * steps, axis=1)
    end = len(scores)
    while end:
        state = leads[end - 1].argmax()
        start = entered[state, end - 1]
        path[start:end] = state
        end = start
    return path


def _forward(scores: NDArray, switch_cost: float) -> NDArray:
    """The score of the best path into each step and state, less that of the step's best state.

    Long inputs are cut into blocks that advance side by side, so that NumPy does the looping.
    Each pass starts every block from where its predecessor ended in the pass before, until that
    changes nothing. Paths soon forget how they began, so two passes are usually enough.
    """
    steps, states = scores.shape
    length = max(math.isqrt(steps), 128)
    padded = np.pad(scores, [(0, -steps % length), (0, 0)])
    blocks = padded.reshape(-1, length, states).transpose(1, 2, 0).copy()  # step, state, block
    leads = np.empty_like(blocks)
    starts = np.zeros_like(blocks[0])
    while True:
        previous = starts
        for block_scores, block_leads in zip(blocks, leads, strict=True):
            totals = np.maximum(previous, -switch_cost) + block_scores
            previous = np.subtract(totals, totals.max(axis=0), out=block_leads)
        if np.array_equal(starts[:, 1:], previous[:, :-1], equal_nan=True):
            return leads.transpose(2, 0, 1).reshape(-1, states)[:steps]
        starts[:, 1:] = previous[:, :-1]
