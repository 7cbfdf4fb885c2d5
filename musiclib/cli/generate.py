"""``musiclib generate``."""

from pathlib import Path

import click

from musiclib.models.registry import DEFAULT_MODEL, MODELS


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("-o", "--output", required=True, help="A .png, .mid, .musicxml, .wav or .mp3 file.")
@click.option("--model", type=click.Choice(list(MODELS)), help=f"[default: {DEFAULT_MODEL}]")
@click.option("--polyphonic", is_flag=True, help="Learn and write every voice, as whole chords.")
@click.option("--part", type=click.IntRange(1), help="Learn only this part, counted from 1.")
@click.option("--order", default=4, show_default=True, help="Notes to look back on, 0 to 12.")
@click.option("--bars", type=int, help="Counts any pickup and opening.  [default: 8 new ones]")
@click.option("--meter", help="Such as 3/4.  [default: the training music's commonest]")
@click.option("--key", help='Such as "F# minor".  [default: C major or A minor]')
@click.option("--seed", default=1, show_default=True, help="Another seed gives another tune.")
@click.option("--temperature", default=1.0, show_default=True, help="0 is safest, 5 wildest.")
@click.option("--max-copy", type=int, help="The longest run to copy, in any transposition.")
@click.option("--continue", "opening", help='Start from a score file, or notes like "C4 E G:2".')
@click.option("--tempo", default=100.0, show_default=True, help="Quarter notes a minute.")
@click.option("--instrument", default="Piano", show_default=True, help="For MIDI, WAV and MP3.")
def generate(
    paths: tuple[str, ...],
    output: str,
    model: str | None,
    polyphonic: bool,
    part: int | None,
    order: int,
    bars: int | None,
    meter: str | None,
    key: str | None,
    seed: int,
    temperature: float,
    max_copy: int | None,
    opening: str | None,
    tempo: float,
    instrument: str,
) -> None:
    """Write a new tune in the style of some scores.

    A PATH is a score, a folder of scores, or a built-in set: chorales (the default), jigs, reels,
    nursery or chinese.
    """
    from musiclib.cli.inputs import training_scores
    from musiclib.cli.parts import with_part
    from musiclib.convert import output_suffix, write_score
    from musiclib.files import check_output
    from musiclib.generation.compose import compose
    from musiclib.generation.recipe import Recipe
    from musiclib.generation.repertoire import Repertoire
    from musiclib.score.io.read import SCORE_SUFFIXES, read_score

    output_suffix(output)
    opening_files = [opening] if opening and Path(opening).suffix.lower() in SCORE_SUFFIXES else []
    check_output(output, [*paths, *opening_files])
    recipe = Recipe(
        _polyphonic_model(model) if polyphonic else model or DEFAULT_MODEL,
        order,
        bars,
        meter,
        key,
        seed,
        temperature,
        max_copy,
        tempo,
        read_score(opening_files[0]) if opening_files else opening,
    )
    scores = with_part(training_scores(paths), part)
    tune = compose(Repertoire(scores, max_order=order, part=part and part - 1), recipe)
    write_score(tune.score, output, polyphonic=tune.polyphonic, instrument=instrument)
    summary = f"{output}: {tune.bars} bars of {tune.score.meter} in {tune.score.key}"
    if run := tune.longest_run:
        summary += f"; longest copied run {len(run)} notes, from {tune.repertoire.title(run.piece)}"
    click.echo(summary)


def _polyphonic_model(model: str | None) -> str:
    """The polyphonic form of a model, or with none named, the first that there is."""
    for each in MODELS.values():
        if each.polyphonic and model in (None, each.name, each.melody_model):
            return each.name
    raise click.UsageError(f"The {model} model writes one voice; leave out --polyphonic.")
