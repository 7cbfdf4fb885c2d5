"""The scores that a command learns from."""

import os
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import click

from musiclib.errors import MusiclibError

if TYPE_CHECKING:
    from musiclib.score.model import Score


def named_scores(paths: Sequence[str], errors: list[MusiclibError]) -> "list[tuple[str, Score]]":
    """The pieces in these files, folders, saved styles and built-in sets, in order.

    Each comes after the name of its file or set. What cannot be read is added to ``errors``.
    """
    from musiclib.corpus.builtin import BUILTIN_SETS, builtin_set
    from musiclib.score.io.pieces import read_named

    named: list[tuple[str, Score]] = []
    for are_sets, run in groupby(paths, lambda p: p in BUILTIN_SETS and not os.path.lexists(p)):
        if are_sets:
            named += [(name, score) for name in run for score in builtin_set(name)]
        else:
            named += read_named(run, progress=True, on_error=errors.append)
    return named


def training_scores(paths: Sequence[str]) -> "list[Score]":
    """The pieces that ``named_scores`` finds; with no paths, those of the default set.

    A file that cannot be read is named on standard error, and the rest go on.
    """
    from musiclib.corpus.builtin import DEFAULT_SET

    errors: list[MusiclibError] = []
    scores = [score for _, score in named_scores(paths or [DEFAULT_SET], errors)]
    for error in errors if scores else errors[:-1]:
        click.echo(error, err=True)
    if not scores:
        raise errors[-1]
    return scores


def with_part(scores: "list[Score]", number: int | None) -> "list[Score]":
    """The scores that have this part, counted from 1. The rest are named on standard error."""
    from musiclib.score.io.pieces import as_pieces

    if number is None:
        return scores
    kept = as_pieces(scores, part=number - 1)
    for score in scores:
        if number - 1 not in score.part:
            click.echo(
                f"{score.title or 'A piece'} has no part {number}; it is left out.", err=True
            )
    return kept
