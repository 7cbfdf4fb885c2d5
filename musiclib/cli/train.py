"""``musiclib train``."""

import click


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, help="The style to write, ending in .npz.")
@click.option("--part", type=click.IntRange(1), help="Keep only this part, counted from 1.")
def train(paths: tuple[str, ...], output: str, part: int | None) -> None:
    """Save some music as a style, to use wherever training music goes.

    A PATH is a score, a folder, a zip, a built-in set such as jigs, or another saved style.
    """
    from musiclib.cli.inputs import training_scores, with_part
    from musiclib.models.style import check_style_output, save_style

    check_style_output(output, list(paths))
    saved = save_style(with_part(training_scores(paths), part), output, part=part and part - 1)
    pieces = f"{len(saved):,} piece{'s' * (len(saved) != 1)}"
    click.echo(f"{output}: {pieces}, {sum(map(len, saved)):,} notes")
