"""Composing for a page. Built-in sets are learned once for all, and uploads in private."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import streamlit as st

from musiclib.corpus.builtin import builtin_set
from musiclib.generation.compose import compose
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.tune import Tune
from musiclib.score.model import Score
from musiclib.ui.page import NoResultError, heavy, remember
from musiclib.ui.pieces import chosen_melody
from musiclib.ui.state.pieces import Piece
from musiclib.ui.training import TrainingSet

_MOST_NOTES = 40_000  # of a visitor's own music, whose counts take up to 1 kB a note
_QUICK_BARS = 16


class _BuiltinRepertoire(Repertoire):
    """Small enough to compose from without a place in the queue."""


@cache  # six sets in four sizes
def _builtin_repertoire(name: str, pieces: int | None) -> Repertoire:
    return _BuiltinRepertoire(builtin_set(name)[:pieces])


_shared_tune = lru_cache(maxsize=64)(compose)  # a class follows the same links


def affordable(scores: list[Score]) -> list[Score]:
    """The pieces, with the longest cut short if a shared server cannot learn them all."""
    sizes = np.array([len(each) for each in scores])
    most = int(sizes.max())
    while most > 1 and np.minimum(sizes, most).sum() > _MOST_NOTES:
        most = most * 9 // 10
    return [each if len(each) <= most else each.select(np.arange(most)) for each in scores]


def learn(training: TrainingSet, pieces: int | None) -> Repertoire:
    """The repertoire of the set's first ``pieces``, or of all. The page ends if any is missing."""
    if training.builtin:
        return _builtin_repertoire(training.builtin, pieces)
    if training.famous:
        return remember("repertoire", training.key, lambda: _BuiltinRepertoire(training.scores()))
    if not training.are_here():
        raise NoResultError
    scores = training.scores(melody_of)[:pieces]
    if sum(map(len, scores)) > _MOST_NOTES:
        st.caption(
            f"This page learns from {_MOST_NOTES:,} notes at most, so the longest pieces are cut "
            "short. The musiclib generate command takes them whole."
        )
    key = training.key, pieces
    return remember("repertoire", key, lambda: Repertoire(affordable(scores)))


def melody_of(piece: Piece) -> Score:
    """The line that the Score page shows for a piece."""
    return chosen_melody(piece).score


def tune_for(repertoire: Repertoire, recipe: Recipe, *, slot: str) -> Tune:
    """The recipe's tune, composed again only when the settings in this ``slot`` change."""

    def work() -> Tune:
        if isinstance(repertoire, _BuiltinRepertoire) and (recipe.bars or 0) <= _QUICK_BARS:
            return (compose if recipe.opening else _shared_tune)(repertoire, recipe)
        with heavy("Composing…") as progress:
            return compose(repertoire, recipe, progress=progress)

    return remember(f"{slot}-tune", (repertoire, _by_value(recipe)), work)


def _by_value(recipe: Recipe) -> Hashable:
    """Equal for equal recipes, though an opening is read anew on each run."""
    opening = recipe.opening
    notes = opening.fingerprint if isinstance(opening, Score) else opening
    return replace(recipe, opening=None), notes
