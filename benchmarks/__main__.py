"""Run the named benchmarks, or all, and write their results for the Evidence page and manual."""

import os
import platform
from importlib import import_module

import click

from benchmarks.report import save, section
from musiclib.evidence import TOPICS, Benchmark

NAMES = [name for names in TOPICS.values() for name in names]


def machine() -> str:
    system = f"{platform.machine()} {platform.system()}"
    return f"{os.cpu_count()} cores, {system}, Python {platform.python_version()}"


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    for name in names or NAMES:
        benchmark = Benchmark(name, machine(), import_module(f"benchmarks.{name}").run())
        click.echo("\n".join(section(each, benchmark) for each in benchmark.figures))
        save(benchmark)


if __name__ == "__main__":
    main()
