"""``musiclib notes``."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from musiclib.score.model import Score

_BATCH_NOTES = 10_000


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, a line for each piece.")
@click.option("--all", "every_piece", is_flag=True, help="Print every piece in a tune book or zip.")
def notes(paths: tuple[str, ...], as_json: bool, every_piece: bool) -> None:
    """Print a score's title, key and the notes that are played."""
    from musiclib.errors import MusiclibError
    from musiclib.score.io.batch import read_files

    failed = False
    for file, result in read_files(paths, progress=True):
        if isinstance(result, MusiclibError):
            click.echo(result, err=True)
            failed = True
            continue
        scores = [each for each in result if not isinstance(each, MusiclibError)]
        for piece in result:
            if isinstance(piece, MusiclibError):
                click.echo(piece, err=True)
                failed |= every_piece or piece is result[0]
        for score in scores if every_piece else scores[:1]:
            for text in _json(score, file, len(scores)) if as_json else _table(score):
                click.echo(text, nl=False)
        if len(scores) > 1 and not every_piece:
            click.echo(f"{file} holds {len(scores)} pieces; --all prints the rest.", err=True)
    raise SystemExit(int(failed))


def _row_batches(score: "Score") -> Iterator[Iterable[tuple[float, float, int]]]:
    """The notes a few thousand at a time, since the text of them all takes far more memory."""
    columns = score.onset_quarters.round(6), score.duration_quarters.round(6), score.pitch
    for start in range(0, len(score), _BATCH_NOTES):
        yield zip(*(each[start : start + _BATCH_NOTES].tolist() for each in columns), strict=True)


def _json(score: "Score", file: str, pieces_in_file: int) -> Iterator[str]:
    facts = {
        "file": file,
        "pieces_in_file": pieces_in_file,
        "title": score.title,
        "key": str(score.key),
        "meter": str(score.meter),
        "pickup": round(score.pickup_quarters, 6),
        "tempo": score.tempo_bpm,
        "parts": score.part_names,
    }
    yield json.dumps(facts).removesuffix("}") + ', "notes": ['
    for index, rows in enumerate(_row_batches(score)):
        objects = (f'{{"onset": {o}, "duration": {d}, "pitch": {p}}}' for o, d, p in rows)
        yield ", " * (index > 0) + ", ".join(objects)
    yield "]}\n"


def _table(score: "Score") -> Iterator[str]:
    from musiclib.score.theory import pitch_name

    title = "".join(filter(str.isprintable, score.title))
    yield f"{title}\n{score.key}, {score.meter}, {len(score):,} notes\n\n"
    yield "    onset  duration  pitch\n"
    for rows in _row_batches(score):
        yield "".join(f"{o:9.3f} {d:9.3f}  {p:3} {pitch_name(p)}\n" for o, d, p in rows)
