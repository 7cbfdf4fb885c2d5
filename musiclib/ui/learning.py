"""Learning a training set for a page: built-in music once for all, and uploads in private."""

from functools import cache

import numpy as np
import streamlit as st

from musiclib.corpus.builtin import builtin_set
from musiclib.generation.repertoire import Repertoire
from musiclib.score.model import Score
from musiclib.ui.page import NoResultError, remember
from musiclib.ui.pieces import chosen_melody
from musiclib.ui.training import TrainingSet

_MOST_NOTES = 40_000  # of a visitor's own music, whose counts take up to 1 kB a note


class SharedRepertoire(Repertoire):
    """Built-in music, whose results any visitor may see."""


def learn(training: TrainingSet, pieces: int | None = None) -> Repertoire:
    """The repertoire of the set's first ``pieces``, or of all. The page ends if any is missing."""
    if training.builtin:
        return _builtin_repertoire(training.builtin, pieces)
    if training.famous:
        return remember("repertoire", training.key, lambda: SharedRepertoire(training.scores()))
    if not training.are_here():
        raise NoResultError
    melodies = training.scores(lambda piece: chosen_melody(piece).score)[:pieces]
    if sum(map(len, melodies)) > _MOST_NOTES:
        st.caption(
            f"This page learns from {_MOST_NOTES:,} notes at most, so the longest pieces are cut "
            "short. The musiclib command takes them whole."
        )
    key = training.key, len(melodies)
    return remember("repertoire", key, lambda: Repertoire(_cut_short(melodies)))


@cache  # six sets in four sizes
def _builtin_repertoire(name: str, pieces: int | None) -> Repertoire:
    return SharedRepertoire(builtin_set(name)[:pieces])


def _cut_short(melodies: list[Score]) -> list[Score]:
    sizes = np.array([len(each) for each in melodies])
    most = int(sizes.max())
    while most > 1 and np.minimum(sizes, most).sum() > _MOST_NOTES:
        most = most * 9 // 10
    return [each if len(each) <= most else each.select(np.arange(most)) for each in melodies]
