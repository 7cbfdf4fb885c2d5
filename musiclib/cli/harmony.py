"""``musiclib harmony``: train, test and export vectors for slices of music."""

import json
from pathlib import Path
from typing import Any

import click

from musiclib.errors import MusiclibError

_EMBEDDING = click.option(
    "--embedding",
    "-e",
    default="ours",
    show_default=True,
    metavar="NAME|FILE",
    help="ours, paper, the controls overlap and shuffled, or an .npz file from train.",
)
_BAR = "{l_bar}{bar}| {elapsed}<{remaining}"
_OUTPUT_HELP = ".npz for Musiclib, .txt for gensim, or .tsv for the Embedding Projector."


@click.group()
def harmony() -> None:
    """Train, test and export word2vec on beats of music."""


@harmony.command()
@click.argument("paths", nargs=-1)
@click.option("--output", "-o", required=True, metavar="FILE", help=_OUTPUT_HELP)
@click.option("--paper", is_flag=True, help="Start from the paper's settings instead of ours.")
@click.option("--window", type=int, help="Beats of context on either side.  [default: 4]")
@click.option("--size", type=int, help="Dimensions in a vector.  [default: 64]")
@click.option("--vocabulary", type=int, help="How many slices get a vector.  [default: all]")
@click.option("--epochs", type=int, help="Passes over the music.  [default: more for less music]")
@click.option(
    "--all-keys/--as-written", default=None, help="Transpose to 12 keys (default) or not."
)
@click.option("--shuffled", is_flag=True, help="Shuffle the slices first, to make a control.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same vectors.")
def train(paths: tuple[str, ...], output: str, paper: bool, **options: Any) -> None:
    """Train vectors on score files, folders and built-in sets (by default, chorales)."""
    import dataclasses

    from tqdm import tqdm

    from musiclib.cli.inputs import training_scores
    from musiclib.harmony.export import save_embedding
    from musiclib.harmony.settings import OURS, PAPER
    from musiclib.harmony.train import require_gensim, train_embedding

    chosen = {name: value for name, value in options.items() if value is not None}
    settings = dataclasses.replace(PAPER if paper else OURS, **chosen)
    if not Path(output).parent.is_dir():  # said now, rather than after minutes of training
        raise MusiclibError(f"{output} cannot be written: its folder does not exist.")
    require_gensim()
    scores = training_scores(paths)
    with tqdm(total=1.0, desc="Training", bar_format=_BAR, delay=0.01) as bar:
        trained = train_embedding(scores, settings, progress=lambda done: bar.update(done - bar.n))
    save_embedding(trained, output)
    click.echo(f"{output}: {trained}.")


@harmony.command()
@_EMBEDDING
@click.option("--piece", metavar="FILE", help="The score whose slices are replaced.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def report(embedding: str, piece: str | None, as_json: bool) -> None:
    """Run the paper's experiments, beside both controls."""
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
    from musiclib.harmony.storage import load_embedding

    save_embedding(load_embedding(embedding), output, default=".txt")


@harmony.command()
@click.argument("score")
@_EMBEDDING
@click.option("--output", "-o", required=True, metavar="FILE", help="MIDI, MusicXML, WAV or MP3.")
@click.option("--neighbours", default=10, show_default=True, help="How many are considered.")
def replace(score: str, embedding: str, output: str, neighbours: int) -> None:
    """Swap every slice of a score for a near one."""
    from musiclib.convert import write_score
    from musiclib.harmony.experiments.replace import replace_slices
    from musiclib.harmony.storage import load_embedding
    from musiclib.score.io.read import read_score

    result = replace_slices(read_score(score), load_embedding(embedding), neighbours=neighbours)
    write_score(result.score, output, polyphonic=True)
    click.echo(
        f"{result.in_key_after:.0%} of the new pitch classes are in {result.score.key}, "
        f"against {result.in_key_before:.0%} before."
    )
