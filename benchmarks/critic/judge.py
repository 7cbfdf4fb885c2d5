"""How often a linear classifier tells two groups of tunes apart, and how much tunes copy."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.critic.statistics import describe
from musiclib.score.model import Score

RUN_NOTES = 12


def caught_share(real: Sequence[Score], others: Sequence[Score]) -> float:
    """Logistic regression's accuracy, by cross-validation that keeps each pair in one fold."""
    rows = [describe(each) for each in (*real, *others)]
    values = np.array([list(each.values()) for each in rows], float).reshape(2, len(real), -1)
    accuracies = []
    for train, test in RepeatedKFold(n_splits=5, n_repeats=4, random_state=0).split(values[0]):
        critic = make_pipeline(StandardScaler(), LogisticRegression(C=0.3, max_iter=1000))
        critic.fit(np.vstack([*values[:, train]]), np.repeat([0, 1], len(train)))
        accuracies.append(critic.score(np.vstack([*values[:, test]]), np.repeat([0, 1], len(test))))
    return float(np.mean(accuracies))


def copied_runs(tunes: Sequence[Score], training: Sequence[Score]) -> float:
    """The mean share of a tune's runs of ``RUN_NOTES`` that training has, in any key and rhythm."""

    def runs(tune: Score) -> list[tuple[int, ...]]:
        steps = np.diff(tune.pitch).tolist()
        return [tuple(steps[at : at + RUN_NOTES - 1]) for at in range(len(tune) - RUN_NOTES + 1)]

    known = {run for each in training for run in runs(each)}
    shares = [np.mean([run in known for run in own]) for own in map(runs, tunes) if own]
    return float(np.mean(shares))
