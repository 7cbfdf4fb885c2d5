"""``musiclib notes``."""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from musiclib.score.model import Score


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
            click.echo(_json(score, file, len(scores)) if as_json else _table(score))
        if len(scores) > 1 and not every_piece:
            click.echo(f"{file} holds {len(scores)} pieces; --all prints the rest.", err=True)
    raise SystemExit(int(failed))


def _rows(score: "Score") -> zip:
    columns = score.onset_quarters.round(6), score.duration_quarters.round(6), score.pitch
    return zip(*(column.tolist() for column in columns), strict=True)


def _json(score: "Score", file: str, pieces_in_file: int) -> str:
    return json.dumps(
        {
            "file": file,
            "pieces_in_file": pieces_in_file,
            "title": score.title,
            "key": str(score.key),
            "meter": str(score.meter),
            "pickup": round(score.pickup_quarters, 6),
            "tempo": score.tempo_bpm,
            "parts": score.part_names,
            "notes": [{"onset": o, "duration": d, "pitch": p} for o, d, p in _rows(score)],
        }
    )


def _table(score: "Score") -> str:
    from musiclib.score.theory import pitch_name

    title = "".join(filter(str.isprintable, score.title))
    heading = (
        f"{title}\n{score.key}, {score.meter}, {len(score):,} notes\n\n    onset  duration  pitch"
    )
    rows = (f"{o:9.3f} {d:9.3f}  {p:3} {pitch_name(p)}" for o, d, p in _rows(score))
    return "\n".join([heading, *rows])
