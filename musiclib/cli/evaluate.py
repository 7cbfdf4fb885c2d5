"""``musiclib evaluate``."""

import click

from musiclib.models.registry import DEFAULT_MODEL, MAX_ORDER, MELODY_MODELS


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--model", type=click.Choice(MELODY_MODELS), default=DEFAULT_MODEL, show_default=True)
@click.option("--order", type=int, help=f"0 to {MAX_ORDER}.  [default: the model's best]")
@click.option("--folds", default=10, show_default=True, help="For cross-validation over pieces.")
@click.option("--part", type=click.IntRange(1), help="Take this part as the melody, from 1.")
@click.option(
    "--strict",
    is_flag=True,
    help="Keep settings of one tune in one fold, and follow the key from earlier notes only.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    paths: tuple[str, ...],
    model: str,
    order: int | None,
    folds: int,
    part: int | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Measure how well a model predicts melodies that it was not trained on.

    A PATH is a score, a folder of scores, a built-in set such as chorales, or a saved style.
    """
    import os

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to share

    import json
    from dataclasses import asdict

    from musiclib.cli.inputs import training_scores, with_part
    from musiclib.models import evaluation

    found = evaluation.evaluate(
        with_part(training_scores(paths), part),
        model=model,
        order=order,
        folds=folds,
        part=part and part - 1,
        strict=strict,
        progress=True,
    )
    click.echo(
        json.dumps(asdict(found))
        if as_json
        else f"{found.pitch_bits:.3f} bits per pitch (guessing: {found.chance_bits:.3f}) over "
        f"{found.notes:,} notes in {found.pieces:,} pieces; {model} model, order {found.order}, "
        f"{found.folds} folds{', strict' * strict}"
    )
