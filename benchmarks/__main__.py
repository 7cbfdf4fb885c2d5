"""Run benchmarks, and write their figures to the results file and the results page."""

import json
import os
import platform
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import click

from musiclib.evidence import RESULTS_FILE, Benchmark, Figure, read_results
from musiclib.files import replace_file

RESULTS_PAGE = Path(__file__).parents[1] / "docs" / "results.md"

# Each is a module here whose ``run()`` returns its figures.
TITLES = {
    "reading": "Reading scores",
    "keys": "Finding the key",
    "reading_speed": "Reading speed",
    "markov": "Predicting and generating melodies",
    "markov_speed": "Markov speed",
    "harmony": "Harmony experiments",
    "harmony_speed": "Harmony speed",
    "vocals": "Vocal detection",
    "vocals_speed": "Vocal detection speed",
    "pages": "Page speed",
    "commands": "Command and call speed",
    "classroom": "A class of thirty",
    "install": "Installing",
}


def table(figure: Figure) -> str:
    rows = "".join(f"| {row.label} | {row.value:,.6g} | {row.kind} |\n" for row in figure.rows)
    notes = f"{figure.method} {figure.caveat}".strip()
    return f"### {figure.title}\n\n| | {figure.unit} | |\n|---|--:|---|\n{rows}\n{notes}\n"


def page(results: list[Benchmark]) -> str:
    sections = [
        "# Results\n\n`python -m benchmarks` writes this page and `musiclib/data/results.json`, "
        "which the Evidence page draws. It needs the `bench` extra, and the outside data in "
        "`MUSICLIB_TEST_DATA`.\n"
    ]
    for each in results:
        sections.append(
            f"## {each.title}\n\n`python -m benchmarks {each.name}` on {each.machine}.\n"
        )
        sections += map(table, each.figures)
    return "\n".join(sections)


def machine() -> str:
    system = f"{platform.machine()} {platform.system()}"
    return f"{os.cpu_count()} cores, {system}, Python {platform.python_version()}"


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TITLES)))
def main(names: tuple[str, ...]) -> None:
    for name in names or TITLES:
        figures = import_module(f"benchmarks.{name}").run()
        click.echo("\n".join(map(table, figures)))
        by_name = {each.name: each for each in read_results()}
        by_name[name] = Benchmark(name, TITLES[name], machine(), figures)
        results = [by_name[each] for each in TITLES if each in by_name]
        text = json.dumps([asdict(each) for each in results], indent=1, ensure_ascii=False)
        replace_file(RESULTS_FILE, f"{text}\n".encode())
        replace_file(RESULTS_PAGE, page(results).encode())


if __name__ == "__main__":
    main()
