"""``musiclib surprise``."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from musiclib.errors import MusiclibError
from musiclib.models.registry import MAX_ORDER, MELODY_MODELS, MEMORIES, SURPRISE_MODEL, Memory

if TYPE_CHECKING:
    from musiclib.models.attribution import StyleMatch
    from musiclib.models.surprise import PieceSurprise
    from musiclib.score.model import Score


@click.command()
@click.argument("paths", metavar="PIECE...", nargs=-1, required=True)
@click.option(
    "--corpus",
    metavar="PATH",
    multiple=True,
    help="What the listener knows; may be repeated.  [default: chorales]",
)
@click.option("--model", type=click.Choice(MELODY_MODELS), help=f"[default: {SURPRISE_MODEL}]")
@click.option("--order", type=int, help=f"0 to {MAX_ORDER}.  [default: the model's usual best]")
@click.option(
    "--memory",
    type=click.Choice(MEMORIES),
    help="Count the corpus (long), the piece so far (short), or both.  [default: both]",
)
@click.option("--key", help='Such as "F# minor".  [default: followed note by note]')
@click.option("--part", type=click.IntRange(1), help="Measure this part, counted from 1.")
@click.option("--top-line", is_flag=True, help="Measure the highest notes, and not the melody.")
@click.option("--whose", is_flag=True, help="Rank each --corpus, or else the built-in sets.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, a line for each piece.")
@click.option("--csv", "table", metavar="FILE", help="Also write a row for each note.")
def surprise(
    paths: tuple[str, ...],
    corpus: tuple[str, ...],
    model: str | None,
    order: int | None,
    memory: Memory | None,
    key: str | None,
    part: int | None,
    top_line: bool,
    whose: bool,
    as_json: bool,
    table: str | None,
) -> None:
    """Say how surprising each note of a melody is to a listener who knows a style.

    A PIECE or PATH is a score, a folder, a zip, a built-in set such as jigs, or a saved style.
    """
    from musiclib.cli.inputs import training_scores
    from musiclib.corpus.builtin import STYLE_SETS
    from musiclib.files import check_output, replace_file
    from musiclib.models.attribution import rank_styles
    from musiclib.models.registry import check_order
    from musiclib.models.style import Style
    from musiclib.models.surprise import surprise as piece_surprise
    from musiclib.models.surprise import surprise_csv
    from musiclib.progress import above_progress_bar, progress_bar
    from musiclib.score.theory import Key

    if whose and any(each is not None for each in (model, order, memory, key, table)):
        raise click.UsageError("--whose takes no --model, --order, --memory, --key or --csv.")
    if table is not None:
        if Path(table).suffix.lower() != ".csv":
            raise MusiclibError(f"{table} must end in .csv.")
        check_output(table, [*paths, *corpus])
    measure = partial(
        piece_surprise,
        model=model or SURPRISE_MODEL,
        order=order and check_order(order),
        memory=memory or "both",
        key=None if key is None else Key.parse(key),
    )
    errors: list[MusiclibError] = []
    pieces = list(_lines(paths, part, top_line, errors))
    for error in errors:
        click.echo(error, err=True)
    if not pieces:
        raise SystemExit(1)

    if whose:
        styles = {name: Style(training_scores([name])) for name in corpus or STYLE_SETS}
    else:
        style = Style(training_scores(corpus))
        if known := sum(style.knows(tune) for _, tune in pieces) * (memory != "short"):
            click.echo(f"The corpus holds {known} of these pieces, so expects them.", err=True)
    results = []
    for file, tune in progress_bar(pieces, unit="piece", leave=False):
        if whose:
            text = _ranking(file, tune.title, rank_styles(tune, styles), as_json)
        else:
            found = measure(tune, style)
            text = _json(file, found) if as_json else _summary(file, found)
            results += [(file, tune.title, found.rows())] if table else []
        with above_progress_bar():
            click.echo(text)
    if table:
        replace_file(table, surprise_csv(results))
    raise SystemExit(int(bool(errors)))


def _lines(
    paths: Sequence[str], part: int | None, top_line: bool, errors: list[MusiclibError]
) -> "Iterator[tuple[str, Score]]":
    """Each piece's file and the line to measure. What cannot be read is added to ``errors``."""
    from musiclib.cli.inputs import named_scores
    from musiclib.score import melody

    for file, score in named_scores(paths, errors):
        if part and part - 1 not in score.part:
            errors.append(MusiclibError(f"{file} has no part {part}."))
        elif top_line and not part:
            yield file, melody.top_line(score)
        else:
            yield file, melody.melody(score, part=part and part - 1)


def _json(file: str, found: "PieceSurprise") -> str:
    return json.dumps(
        {
            "file": file,
            "title": found.melody.title,
            "bits": round(found.mean_bits, 6),
            "rhythm_bits": round(float(found.rhythm_bits.mean()), 6),
            "notes": found.rows(),
        }
    )


def _summary(file: str, found: "PieceSurprise") -> str:
    lines = [
        f"{_heading(file, found.melody.title)}: {found.mean_bits:.2f} bits a pitch and "
        f"{found.rhythm_bits.mean():.2f} a length, over {len(found.melody):,} notes"
    ]
    for note in found.most_surprising():
        pitch, probability = found.expected(note)[0]
        lines.append(
            f"  {found.bits[note]:5.1f} bits  {found.place(note)}: {found.name(note)}; the "
            f"likeliest was {found.name(note, pitch)} ({probability:.0%})"
        )
    return "\n".join(lines)


def _ranking(file: str, title: str, matches: "list[StyleMatch]", as_json: bool) -> str:
    if as_json:
        styles = [asdict(each) | {"bits": each.bits} for each in matches]
        return json.dumps({"file": file, "title": title, "styles": styles})
    rows = (f"  {each.bits:5.2f} bits a note  {each.name}" for each in matches)
    return "\n".join([_heading(file, title), *rows])


def _heading(file: str, title: str) -> str:
    heading = file if title == Path(file).stem else f"{file} ({title})"
    return "".join(filter(str.isprintable, heading))
