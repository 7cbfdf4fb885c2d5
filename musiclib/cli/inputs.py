"""The scores that a command learns from."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from musiclib.errors import MusiclibError

if TYPE_CHECKING:
    from musiclib.score.model import Score


def training_scores(paths: Sequence[str]) -> "list[Score]":
    """The pieces in these files, folders and built-in sets; with no paths, the default set.

    A file that cannot be read is named on standard error, and the rest go on.
    """
    from musiclib.corpus.builtin import BUILTIN_SETS, DEFAULT_SET, builtin_set
    from musiclib.score.io.batch import read_scores

    paths = paths or [DEFAULT_SET]
    sets = [path for path in paths if path in BUILTIN_SETS and not os.path.lexists(path)]
    errors: list[MusiclibError] = []
    scores = [score for name in sets for score in builtin_set(name)]
    scores += read_scores(
        [p for p in paths if p not in sets], progress=True, on_error=errors.append
    )
    for error in errors if scores else errors[:-1]:
        click.echo(error, err=True)
    if not scores:
        raise errors[-1]
    return scores
