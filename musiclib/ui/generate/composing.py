"""Composing for a page. Tunes from built-in music are shared, since a class follows one link."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache

from musiclib.generation.compose import compose
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.tune import Tune
from musiclib.score.model import Score
from musiclib.ui.learning import SharedRepertoire
from musiclib.ui.page import heavy, remember

_QUICK_BARS = 16  # so many, from built-in music, need no place in the queue

_shared_tune = lru_cache(maxsize=64)(compose)


def tune_for(repertoire: Repertoire, recipe: Recipe, *, slot: str) -> Tune:
    """The recipe's tune, composed again only when the settings in this ``slot`` change."""

    def work() -> Tune:
        if isinstance(repertoire, SharedRepertoire) and (recipe.bars or 0) <= _QUICK_BARS:
            return (compose if recipe.opening else _shared_tune)(repertoire, recipe)
        with heavy("Composing…") as progress:
            return compose(repertoire, recipe, progress=progress)

    return remember(f"{slot}-tune", (repertoire, _by_value(recipe)), work)


def _by_value(recipe: Recipe) -> Hashable:
    """Equal for equal recipes, though an opening is read anew on each run."""
    opening = recipe.opening
    notes = opening.fingerprint if isinstance(opening, Score) else opening
    return replace(recipe, opening=None), notes
