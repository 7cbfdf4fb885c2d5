"""``musiclib corpus``."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from musiclib.errors import MusiclibError

if TYPE_CHECKING:
    from musiclib.corpus.catalogue import Entry


@click.group()
def corpus() -> None:
    """Search some 2,200 public scores, and download them."""


def _search_options(command: Callable) -> Callable:
    for field in ("instrumentation", "title", "composer"):
        command = click.option(f"--{field}", default="", help=f"Words in the {field}.")(command)
    command = click.option("--limit", type=click.IntRange(1), help="Take at most this many.")(
        command
    )
    return click.argument("words", nargs=-1)(command)


def _search(words: tuple[str, ...], limit: int | None, fields: dict[str, str]) -> "list[Entry]":
    from musiclib.corpus.catalogue import search_library

    return search_library(" ".join(words), **fields)[:limit]


@corpus.command()
@_search_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, a line for each score.")
def search(words: tuple[str, ...], limit: int | None, as_json: bool, **fields: str) -> None:
    """List the scores that match every word, best first. This needs no network."""
    entries = _search(words, limit, fields)
    for entry in entries:
        names = ("id", "composer", "title", "instrumentation", "licence")
        facts = {name: getattr(entry, name) for name in names}
        more = {"source": entry.source, "other_names": entry.other_names}
        click.echo(json.dumps(facts | more) if as_json else "\t".join(facts.values()))
    if not entries:
        click.echo("No score matches; try fewer words.", err=True)


@corpus.command()
@_search_options
@click.option("--all", "everything", is_flag=True, help="Take the whole catalogue.")
@click.option("-o", "--output", metavar="FOLDER", help="Keep them here, not in your library.")
def download(
    words: tuple[str, ...], limit: int | None, everything: bool, output: str | None, **fields: str
) -> None:
    """Download the scores that match words or ids, and print their paths. Run again to resume."""
    from musiclib.corpus.download import download_scores
    from musiclib.progress import above_progress_bar, progress_bar

    if not (everything or words or any(fields.values())):
        raise MusiclibError("Say which scores to download, or give --all.")
    if not (entries := _search(words, limit, fields)):
        raise MusiclibError("No score matches; try fewer words.")
    failed = False
    for done in progress_bar(download_scores(entries, output), total=len(entries), unit="score"):
        with above_progress_bar():
            click.echo(done.error or done.path, err=bool(done.error))
        failed |= bool(done.error)
    raise SystemExit(int(failed))
