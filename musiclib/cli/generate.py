"""``musiclib generate``."""

from pathlib import Path

import click


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("-o", "--output", required=True, help="A .png, .mid, .musicxml, .wav or .mp3 file.")
@click.option("--model", type=click.Choice(["viewpoints", "plain"]), help="[default: viewpoints]")
@click.option("--polyphonic", is_flag=True, help="Learn and write every voice, as whole chords.")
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
    from musiclib.convert import output_suffix, write_score
    from musiclib.markov.compose import compose
    from musiclib.markov.recipe import Recipe
    from musiclib.markov.repertoire import Repertoire
    from musiclib.markov.typed import parse_notes
    from musiclib.score.io.read import SCORE_SUFFIXES, read_score
    from musiclib.score.theory import Key, Meter

    output_suffix(output)
    if polyphonic and model == "viewpoints":
        raise click.UsageError("The viewpoint model writes one voice; leave out --polyphonic.")
    is_file = opening and Path(opening).suffix.lower() in SCORE_SUFFIXES
    recipe = Recipe(
        "chords" if polyphonic else model or "viewpoints",
        order,
        bars,
        None if meter is None else Meter.parse(meter),
        None if key is None else Key.parse(key),
        seed,
        temperature,
        max_copy,
        tempo,
        None if opening is None else read_score(opening) if is_file else parse_notes(opening),
    )
    tune = compose(Repertoire(training_scores(paths), max_order=order), recipe)
    write_score(tune.score, output, polyphonic=polyphonic, instrument=instrument)
    summary = f"{output}: {tune.sampler.frame.bars} bars of {tune.score.meter} in {tune.score.key}"
    if run := tune.longest_run:
        summary += f"; longest copied run {len(run)} notes, from {tune.repertoire.title(run.piece)}"
    click.echo(summary)
