"""``musiclib convert``."""

import click


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@click.option("--polyphonic", is_flag=True, help="Draw every voice in a PNG, not the melody alone.")
@click.option(
    "--key", help='Move the music to this key, such as "G major". A PNG is otherwise in C.'
)
@click.option("--part", type=click.IntRange(1), help="Keep only this part, counted from 1.")
@click.option("--instrument", default="Piano", show_default=True, help="For MIDI, WAV and MP3.")
def convert(
    source: str, target: str, polyphonic: bool, key: str | None, part: int | None, instrument: str
) -> None:
    """Turn a score into a picture, notation or sound.

    IN is MusicXML, MIDI, kern, ABC or a song image. OUT ends in .png, .mid, .musicxml, .mxl, .wav
    or .mp3.
    """
    from musiclib.convert import convert_file
    from musiclib.score.theory import Key

    convert_file(
        source,
        target,
        polyphonic=polyphonic,
        key=Key.parse(key) if key else None,
        part=part and part - 1,
        instrument=instrument,
    )
