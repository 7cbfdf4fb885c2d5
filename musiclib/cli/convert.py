"""``musiclib convert``."""

import click

from musiclib.errors import MusiclibError


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@click.option("--polyphonic", is_flag=True, help="Draw every voice in a PNG, not the melody alone.")
@click.option(
    "--key", help='Move the music to this key, such as "G major". A PNG is otherwise in C.'
)
@click.option("--part", type=click.IntRange(1), help="Keep only this part, counted from 1.")
@click.option("--instrument", default="Piano", show_default=True, help="For MIDI, WAV and MP3.")
@click.option("--piece", type=click.IntRange(1), help="Which tune of an ABC file, counted from 1.")
def convert(
    source: str,
    target: str,
    polyphonic: bool,
    key: str | None,
    part: int | None,
    instrument: str,
    piece: int | None,
) -> None:
    """Turn a score into a picture, notation or sound.

    IN is MusicXML, MIDI, kern, ABC or a song image. OUT ends in .png, .mid, .musicxml, .mxl, .wav
    or .mp3.
    """
    from musiclib.convert import convert_file
    from musiclib.files import check_output
    from musiclib.score.io.batch import read_scores

    check_output(target, [source])
    scores = read_scores([source])
    if piece and piece > len(scores):
        raise MusiclibError(f"{source} has no piece {piece}; it holds {len(scores)}.")
    convert_file(
        scores[(piece or 1) - 1],
        target,
        polyphonic=polyphonic,
        key=key,
        part=part and part - 1,
        instrument=instrument,
    )
    if len(scores) > 1 and not piece:
        click.echo(f"{source} holds {len(scores)} pieces; --piece picks another.", err=True)
