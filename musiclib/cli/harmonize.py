"""``musiclib harmonize``."""

import re
from typing import TYPE_CHECKING

import click

from musiclib.errors import MusiclibError

if TYPE_CHECKING:
    from musiclib.score.model import Score


@click.command()
@click.argument("source", metavar="TUNE")
@click.option("-o", "--output", required=True, help="A .mid, .musicxml, .png, .wav or .mp3 file.")
@click.option(
    "--texture",
    type=click.Choice(["chorale", "accompaniment"]),
    default="chorale",
    show_default=True,
    help="Four voices, or a bass with chords after the beat.",
)
@click.option("--seed", default=1, show_default=True, help="Another seed gives another reading.")
@click.option("--pin", "pins", multiple=True, help="BAR:BEAT=CHORD, such as 3:1=vi or 4:3=G7/B.")
@click.option("--key", help='The tune\'s key, such as "E minor".  [default: estimated]')
@click.option("--part", type=click.IntRange(1), help="The tune's part, counted from 1.")
@click.option("--instrument", default="Piano", show_default=True, help="For MIDI, WAV and MP3.")
def harmonize(
    source: str,
    output: str,
    texture: str,
    seed: int,
    pins: tuple[str, ...],
    key: str | None,
    part: int | None,
    instrument: str,
) -> None:
    """Set a tune in four parts, as learned from Bach's chorales.

    TUNE is a score; if it has several voices, its melody is set. The parts run from the top, and
    the first is the tune, unchanged. The chords are printed as Roman numerals.
    """
    from dataclasses import replace

    from musiclib.convert import output_suffix, write_score
    from musiclib.files import check_output
    from musiclib.harmony import harmonizing
    from musiclib.score.io.read import read_score
    from musiclib.score.melody import melody
    from musiclib.score.theory import Key

    output_suffix(output)
    check_output(output, [source])
    tune = read_score(source)
    if part:
        tune = melody(tune, part=part - 1)
    if key:
        tune = replace(tune, known_key=Key.parse(key))
    pinned = dict(_pin(each, tune) for each in pins)
    setting = harmonizing.harmonize(tune, seed=seed, pins=pinned, texture=texture)
    write_score(setting.score, output, polyphonic=True, instrument=instrument)
    click.echo(f"{output}: {tune.key}: {' '.join(name for _, name in setting.numerals())}")


def _pin(text: str, tune: "Score") -> tuple[float, str]:
    """A pin's time in quarters and its chord. As in print, a pickup is bar 0."""
    match = re.fullmatch(r"(\d{1,9})(?::([1-9]\d{0,2}(?:\.\d+)?))?=(.+)", text.strip())
    if not match:
        raise MusiclibError(f"“{text}” is not a pin; write BAR:BEAT=CHORD, such as 3:1=vi.")
    bars = [*tune.bar_starts_quarters().tolist(), tune.length_quarters]
    bar = int(match[1]) - (not tune.pickup_quarters)
    if 0 <= bar < len(bars) - 1:
        meter = [run.meter for run in tune.bar_runs if run.downbeat_quarters < bars[bar + 1]][-1]
        time = max(0.0, bars[bar] + (float(match[2] or 1) - 1) * meter.beat_quarters)
        if time < bars[bar + 1]:
            return time, match[3]
    raise MusiclibError(f"The tune has no such bar and beat as {text.partition('=')[0]}.")
