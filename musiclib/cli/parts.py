"""The ``--part`` option of the commands that learn melodies."""

import click

from musiclib.score.io.pieces import as_pieces
from musiclib.score.model import Score


def with_part(scores: list[Score], number: int | None) -> list[Score]:
    """The scores that have this part, counted from 1. The rest are named on standard error."""
    if number is None:
        return scores
    kept = as_pieces(scores, part=number - 1)
    for score in scores:
        if number - 1 not in score.part:
            click.echo(
                f"{score.title or 'A piece'} has no part {number}; it is left out.", err=True
            )
    return kept
