"""The most likely path through two states (Viterbi 1967)."""

import numpy as np


def viterbi(log_odds: np.ndarray, *, switch_cost: float) -> np.ndarray:
    """The best run of booleans, given each step's log odds of being true.

    ``switch_cost`` is the log odds of staying in a state rather than leaving it. With two states,
    only the lead of one's best path over the other's matters, and a lead past that cost is cut
    back to it, because the other state is then better reached by switching.
    """
    leads, lead = [], 0.0
    for evidence in log_odds.tolist():
        lead = evidence + max(-switch_cost, min(lead, switch_cost))
        leads.append(lead)
    path, state = [], lead > 0
    for lead in reversed(leads):
        if abs(lead) > switch_cost:
            state = lead > 0
        path.append(state)
    return np.array(path[::-1], bool)
