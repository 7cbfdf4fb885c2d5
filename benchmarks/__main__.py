"""Run benchmarks, and write their figures to the results files and the results page."""

import json
import os
import platform
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import click

from musiclib.evidence import TITLES, Benchmark, Figure, read_results, results_file
from musiclib.files import replace_file

RESULTS_PAGE = Path(__file__).parents[1] / "docs" / "results.md"


def table(figure: Figure) -> str:
    rows = "".join(f"| {row.label} | {row.value:,.6g} | {row.kind} |\n" for row in figure.rows)
    notes = f"{figure.method} {figure.caveat}".strip()
    return f"### {figure.title}\n\n| | {figure.unit} | |\n|---|--:|---|\n{rows}\n{notes}\n"


def page(results: list[Benchmark]) -> str:
    sections = [
        "# Results\n\n`python -m benchmarks` writes this page and `musiclib/data/results`, "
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
        result = Benchmark(name, TITLES[name], machine(), figures)
        text = json.dumps(asdict(result), indent=1, ensure_ascii=False)
        replace_file(results_file(name), f"{text}\n".encode())
        replace_file(RESULTS_PAGE, page(read_results()).encode())


if __name__ == "__main__":
    main()
