"""``musiclib generate``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from musiclib.models.registry import DEFAULT_MODEL, MODELS

if TYPE_CHECKING:
    from musiclib.generation.tune import Tune

_MOST_NAMED_PHRASES = 16


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("-o", "--output", required=True, help="A .png, .mid, .musicxml, .wav or .mp3 file.")
@click.option("--model", type=click.Choice(list(MODELS)), help=f"[default: {DEFAULT_MODEL}]")
@click.option("--polyphonic", is_flag=True, help="Set the tune in four parts.")
@click.option("--accompany", is_flag=True, help="Give the tune a simple accompaniment.")
@click.option("--part", type=click.IntRange(1), help="Learn only this part, counted from 1.")
@click.option("--order", default=4, show_default=True, help="Notes to look back on, 0 to 12.")
@click.option("--bars", type=int, help="The length, with any opening.  [default: learned]")
@click.option("--form", default="learned", show_default=True, help="Or none, or such as AA'BA'.")
@click.option("--meter", help="Such as 3/4.  [default: learned]")
@click.option("--key", help='Such as "F# minor".  [default: C major or A minor]')
@click.option("--seed", default=1, show_default=True, help="Another seed gives another tune.")
@click.option("--temperature", default=1.0, show_default=True, help="0 is safest, 5 wildest.")
@click.option("--max-copy", type=int, help="The longest run to copy, in any transposition.")
@click.option("--continue", "opening", help='Start from a score file, or notes like "C4 E G:2".')
@click.option(
    "--vary", "varied", metavar="TUNE", help="Rewrite part of this score file; see --redo."
)
@click.option("--redo", metavar="BARS", help="The bars to write anew, such as 3-4.")
@click.option("--tempo", type=float, help="Quarter notes a minute.  [default: learned]")
@click.option("--instrument", default="Piano", show_default=True, help="For MIDI, WAV and MP3.")
def generate(
    paths: tuple[str, ...],
    output: str,
    model: str | None,
    polyphonic: bool,
    accompany: bool,
    part: int | None,
    order: int,
    bars: int | None,
    form: str,
    meter: str | None,
    key: str | None,
    seed: int,
    temperature: float,
    max_copy: int | None,
    opening: str | None,
    varied: str | None,
    redo: str | None,
    tempo: float | None,
    instrument: str,
) -> None:
    """Write a new tune in the style of some scores.

    A PATH is a score, a folder of scores, or a built-in set: chorales (the default), jigs, reels,
    nursery, chinese or famous.
    """
    from musiclib.cli.inputs import training_scores, with_part
    from musiclib.convert import output_suffix, write_score
    from musiclib.files import check_output
    from musiclib.generation.compose import compose, harmonized
    from musiclib.generation.recipe import FOUR_PARTS, Recipe
    from musiclib.generation.repertoire import Repertoire
    from musiclib.generation.vary import parse_bars, vary
    from musiclib.score.io.read import SCORE_SUFFIXES, read_score

    if polyphonic and accompany:
        raise click.UsageError("Choose either --polyphonic or --accompany.")
    if (varied is None) != (redo is None):
        raise click.UsageError("--vary and --redo go together, as in --vary tune.mid --redo 3-4.")
    if varied and (opening or bars or meter or key or form != "learned"):
        raise click.UsageError("--vary keeps the tune's opening, bars, form, meter and key.")
    output_suffix(output)
    opening_files = [opening] if opening and Path(opening).suffix.lower() in SCORE_SUFFIXES else []
    check_output(output, [*paths, *opening_files, *filter(None, [varied])])
    recipe = Recipe(
        model or DEFAULT_MODEL,
        order,
        bars,
        meter,
        key,
        seed,
        temperature,
        max_copy,
        tempo,
        read_score(opening_files[0]) if opening_files else opening,
        form,
        FOUR_PARTS if polyphonic else "accompaniment" if accompany else None,
    )
    original = (read_score(varied), parse_bars(redo)) if varied and redo is not None else None
    scores = with_part(training_scores(paths), part)
    repertoire = Repertoire(scores, max_order=order, part=part and part - 1)
    if original:
        score = vary(
            repertoire,
            *original,
            model=recipe.model,
            order=order,
            seed=seed,
            temperature=temperature,
            max_copy=max_copy,
        )
        score = harmonized(score if tempo is None else score.at_tempo(tempo), recipe)
        summary = f"{'bar' if len(original[1]) == 1 else 'bars'} {redo} written anew"
    else:
        tune = compose(repertoire, recipe)
        score, summary = tune.score, _summary(tune)
    write_score(score, output, polyphonic=bool(recipe.harmony), instrument=instrument)
    click.echo(f"{output}: {summary}")


def _summary(tune: "Tune") -> str:
    summary = f"{tune.bars} bars of {tune.score.meter} in {tune.score.key}"
    if 0 < len(tune.phrases) <= _MOST_NAMED_PHRASES:
        summary += "; form " + " ".join(each.label for each in tune.phrases)
    if run := tune.longest_run:
        summary += f"; longest copied run {len(run)} notes, from {tune.repertoire.title(run.piece)}"
    return summary
