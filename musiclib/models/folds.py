"""Dividing pieces into folds for cross-validation, with settings of one tune kept together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from musiclib.models.line import Line
from musiclib.score.model import Ints

_TWIN_INTERVALS = 8
_TWIN_SHARE = 1 / 3


def split_folds(groups: Sequence[Sequence[int]], folds: int) -> list[tuple[list[int], list[int]]]:
    """The (training, test) pieces of each fold. The groups of pieces are dealt out in turn.

    >>> split_folds([[0, 3], [1], [2]], 2)
    [([1], [0, 3, 2]), ([0, 3, 2], [1])]
    """
    return [
        (
            [piece for at, group in enumerate(groups) if at % folds != fold for piece in group],
            list(chain.from_iterable(groups[fold::folds])),
        )
        for fold in range(min(folds, len(groups)))
    ]


def outside(fold: Sequence[int], lines: Sequence[Line]) -> list[Line]:
    """The lines that are not in a fold."""
    held_out = set(fold)
    return [line for at, line in enumerate(lines) if at not in held_out]


def twin_groups(melodies: Sequence[Ints]) -> list[list[int]]:
    """The indices of the melodies, grouped so that twins, and twins of twins, are together.

    Two melodies are twins if they share a third of the shorter one's runs of eight intervals.
    Key, rhythm and repeated notes do not count, since settings of one tune differ in those.
    """
    runs = [_interval_runs(each) for each in melodies]
    holders: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    label = np.arange(len(melodies))
    for piece, own in enumerate(runs):
        for other, shared in Counter(chain.from_iterable(holders[run] for run in own)).items():
            if shared >= _TWIN_SHARE * min(len(own), len(runs[other])):
                label[label == label[piece]] = label[other]
        for run in own:
            holders[run].append(piece)
    return [np.flatnonzero(label == each).tolist() for each in np.unique(label)]


def has_twin(melodies: Sequence[Ints], others: Sequence[Ints]) -> list[bool]:
    """Whether each melody has a twin among the others, or even a distant variant.

    For that, a fifth of the shorter one's runs is enough, so long as it is six runs or more.

    >>> scale = np.arange(60, 72)
    >>> has_twin([scale + 5, scale[::-1]], [scale])
    [True, False]
    """
    runs = [_interval_runs(each) for each in others]
    holders: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for other, own in enumerate(runs):
        for run in own:
            holders[run].append(other)

    def found(own: set[tuple[int, ...]]) -> bool:
        shared = Counter(chain.from_iterable(holders.get(run, ()) for run in own))
        sizes = ((count, min(len(own), len(runs[at]))) for at, count in shared.items())
        return any(count >= min(_TWIN_SHARE * size, max(size / 5, 6)) for count, size in sizes)

    return [found(_interval_runs(each)) for each in melodies]


def _interval_runs(pitches: Ints) -> set[tuple[int, ...]]:
    intervals = [each for each in np.diff(pitches).tolist() if each]
    starts = range(max(len(intervals) - _TWIN_INTERVALS, 0) + 1)
    return {tuple(intervals[start : start + _TWIN_INTERVALS]) for start in starts}
