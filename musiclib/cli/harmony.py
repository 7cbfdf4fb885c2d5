"""``musiclib harmony``: analyse a score, and train, test and export vectors for slices."""

import json
from typing import Any

import click

_EMBEDDING = click.option(
    "--embedding",
    "-e",
    default="ours",
    show_default=True,
    metavar="NAME|FILE",
    help="ours, paper, an .npz file from train, or a control: shuffled-within, shuffled, overlap "
    "or overlap-fifths.",
)
_BAR = "{l_bar}{bar}| {elapsed}<{remaining}"
_OUTPUT_HELP = ".npz for Musiclib, .txt for gensim, or .tsv for the Embedding Projector."


@click.group()
def harmony() -> None:
    """Analyse chords and keys; train, test and export word2vec on beats of music.

    The method and experiments follow the paper by Chuan, Agres and Herremans (2018), "From context
    to concept: exploring semantic relationships in music with word2vec".
    """


@harmony.command()
@click.argument("score", metavar="FILE")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every beat.")
def analyse(score: str, as_json: bool) -> None:
    """Name a score's local keys, chords and Roman numerals, bar by bar."""
    from musiclib.harmony.analysis.analyse import analyse_harmony

    analysis = analyse_harmony(score)
    click.echo(json.dumps(analysis.as_dict()) if as_json else str(analysis))


@harmony.command()
@click.argument("paths", nargs=-1)
@click.option("--output", "-o", required=True, metavar="FILE", help=_OUTPUT_HELP)
@click.option("--paper", is_flag=True, help="Start from the settings of Chuan et al. (2018).")
@click.option("--window", type=int, help="Beats of context on either side.  [default: 4]")
@click.option("--size", type=int, help="Dimensions in a vector.  [default: 64]")
@click.option("--vocabulary", type=int, help="How many slices get a vector.  [default: all]")
@click.option("--epochs", type=int, help="Passes over the music.  [default: more for less music]")
@click.option(
    "--all-keys/--as-written", default=None, help="Transpose to 12 keys (default) or not."
)
@click.option("--shuffled", is_flag=True, help="A control: shuffle beats across all pieces.")
@click.option("--shuffled-within", is_flag=True, help="A control: shuffle beats within each piece.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same vectors.")
def train(
    paths: tuple[str, ...], output: str, paper: bool, shuffled_within: bool, **options: Any
) -> None:
    """Train vectors on score files, folders and built-in sets (by default, chorales)."""
    import dataclasses

    from musiclib.cli.inputs import training_scores
    from musiclib.harmony.export import check_embedding_output, save_embedding
    from musiclib.harmony.settings import OURS, PAPER
    from musiclib.harmony.train import require_gensim, train_embedding
    from musiclib.progress import progress_bar

    check_embedding_output(output, paths)
    if shuffled_within:
        if options["shuffled"]:
            raise click.UsageError("Choose --shuffled or --shuffled-within, not both.")
        options["shuffled"] = "within"
    chosen = {name: value for name, value in options.items() if value is not None}
    settings = dataclasses.replace(PAPER if paper else OURS, **chosen)
    require_gensim()
    scores = training_scores(paths)
    with progress_bar(total=1.0, desc="Training", bar_format=_BAR) as bar:
        trained = train_embedding(scores, settings, progress=lambda done: bar.update(done - bar.n))
    save_embedding(trained, output)
    click.echo(f"{output}: {trained}.")


@harmony.command()
@_EMBEDDING
@click.option("--piece", metavar="FILE", help="The score whose slices are replaced.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def report(embedding: str, piece: str | None, as_json: bool) -> None:
    """Run the experiments of Chuan et al. (2018), beside four controls."""
    from musiclib.corpus.builtin import builtin_piece
    from musiclib.harmony.experiments.report import harmony_report
    from musiclib.score.io.read import read_score

    score = read_score(piece) if piece else builtin_piece("Chopin: Mazurka, Op. 6 No. 2")
    result = harmony_report(embedding, piece=score)
    click.echo(json.dumps(result.as_dict(), ensure_ascii=False) if as_json else str(result))


@harmony.command()
@_EMBEDDING
@click.option("--output", "-o", required=True, metavar="FILE", help=_OUTPUT_HELP)
def export(embedding: str, output: str) -> None:
    """Write vectors for other tools. A slice is written 0.4.7."""
    from musiclib.harmony.export import save_embedding

    save_embedding(embedding, output, default=".txt")


@harmony.command()
@click.argument("score")
@_EMBEDDING
@click.option("--output", "-o", required=True, metavar="FILE", help="MIDI, MusicXML, WAV or MP3.")
@click.option("--neighbours", default=10, show_default=True, help="How many are considered.")
def replace(score: str, embedding: str, output: str, neighbours: int) -> None:
    """Swap every slice of a score for a near one."""
    from musiclib.convert import output_suffix, write_score
    from musiclib.files import check_output
    from musiclib.harmony.experiments.replace import replace_slices

    check_output(output, [score, embedding])
    output_suffix(output)
    result = replace_slices(score, embedding, neighbours=neighbours)
    write_score(result.score, output, polyphonic=True)
    click.echo(
        f"{result.in_key_after:.0%} of the new pitch classes are in {result.score.key}, "
        f"against {result.in_key_before:.0%} before."
    )
