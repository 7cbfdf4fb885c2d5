"""``musiclib convert``."""

from functools import partial
from itertools import islice

import click

from musiclib.errors import MusiclibError


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@click.option("--polyphonic", is_flag=True, help="Draw every voice in a PNG, not the melody alone.")
@click.option("--large", is_flag=True, help="Draw each cell of a PNG as a square, to paint on.")
@click.option(
    "--key", help='Move the music to this key, such as "G major". A PNG is otherwise in C.'
)
@click.option("--part", type=click.IntRange(1), help="Keep only this part, counted from 1.")
@click.option("--instrument", default="Piano", show_default=True, help="For MIDI, WAV and MP3.")
@click.option(
    "--piece", type=click.IntRange(1), help="Which piece of a book or zip, counted from 1."
)
def convert(
    source: str,
    target: str,
    polyphonic: bool,
    large: bool,
    key: str | None,
    part: int | None,
    instrument: str,
    piece: int | None,
) -> None:
    """Turn a score into a picture, notation or sound.

    IN is MusicXML, MIDI, kern, ABC, a song image or a zip. OUT ends in .png, .mid, .musicxml,
    .mxl, .wav or .mp3.
    """
    from musiclib.convert import convert_file
    from musiclib.files import check_output
    from musiclib.score.io.batch import read_files
    from musiclib.score.io.read import readable

    check_output(target, [source])
    [(_, pieces)] = islice(read_files(source), 1)
    if isinstance(pieces, MusiclibError):
        raise pieces
    if piece and piece > len(pieces):
        raise MusiclibError(f"{source} has no piece {piece}; it holds {len(pieces)}.")
    chosen = pieces[piece - 1] if piece else readable(pieces, partial(click.echo, err=True))[0]
    if isinstance(chosen, MusiclibError):
        raise chosen
    convert_file(
        chosen,
        target,
        polyphonic=polyphonic,
        enlarged=large,
        key=key,
        part=part and part - 1,
        instrument=instrument,
    )
    if len(pieces) > 1 and not piece:
        click.echo(f"{source} holds {len(pieces)} pieces; --piece picks another.", err=True)
