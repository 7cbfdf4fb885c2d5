"""``musiclib evaluate``."""

import click


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--model", type=click.Choice(["viewpoints", "plain"]), default="viewpoints", show_default=True
)
@click.option("--order", type=int, help="0 to 12.  [default: the model's best, 12 or 8]")
@click.option("--folds", default=10, show_default=True, help="For cross-validation over pieces.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    paths: tuple[str, ...], model: str, order: int | None, folds: int, as_json: bool
) -> None:
    """Measure how well a model predicts melodies that it has not heard.

    A PATH is a score, a folder of scores, or a built-in set such as chorales.
    """
    import json
    from dataclasses import asdict

    from musiclib.cli.inputs import training_scores
    from musiclib.markov import evaluation

    found = evaluation.evaluate(
        training_scores(paths), model=model, order=order, folds=folds, progress=True
    )
    click.echo(
        json.dumps(asdict(found))
        if as_json
        else f"{found.pitch_bits:.3f} bits per pitch (guessing: {found.chance_bits:.3f}) over "
        f"{found.notes:,} notes in {found.pieces:,} pieces; {model} model, order {found.order}, "
        f"{found.folds} folds"
    )
