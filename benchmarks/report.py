"""Keeping a benchmark's comparisons, and writing the manual's page of results from them.

``python -m benchmarks.report`` writes the page again from what is kept, and measures nothing.
"""

import json
from dataclasses import asdict
from pathlib import Path

from musiclib.evidence import KINDS, TOPICS, Benchmark, Comparison, read_results, results_file
from musiclib.files import replace_file

RESULTS_PAGE = Path(__file__).parents[1] / "docs" / "results.md"
_OPENING = """# Results

Each question is answered by a measurement, beside the strongest other tool or simple baseline that
we have. Musiclib's own rows are in bold. `python -m benchmarks` writes this page and the app's
Evidence page; it needs the `bench` extra, and the outside data in `MUSICLIB_TEST_DATA`.
"""


def save(benchmark: Benchmark) -> None:
    """Keep a benchmark's comparisons, rounded as they are shown, and rewrite the results page."""
    fields = asdict(benchmark)
    for comparison in fields["figures"]:
        for entry in comparison["entries"]:
            entry["values"] = [
                None if value is None else round(float(value), column["decimals"])
                for value, column in zip(entry["values"], comparison["columns"], strict=True)
            ]
    text = json.dumps(fields, indent=1, ensure_ascii=False)
    replace_file(results_file(benchmark.name), f"{text}\n".encode())
    write_results_page()


def write_results_page() -> None:
    """Bring the manual's page up to date with the stored comparisons."""
    replace_file(RESULTS_PAGE, results_page().encode())


def results_page() -> str:
    """Every stored comparison, by topic, in Markdown."""
    blocks = [_OPENING]
    for topic in TOPICS:
        blocks.append(f"## {topic}\n")
        blocks += [
            section(comparison, benchmark)
            for benchmark in read_results(topic)
            for comparison in benchmark.figures
        ]
    return "\n".join(blocks)


def section(comparison: Comparison, benchmark: Benchmark) -> str:
    """One comparison in Markdown."""
    columns = comparison.columns
    table = [
        [comparison.measure, *(each.heading for each in columns)],
        ["---", *["--:"] * len(columns)],
    ]
    for entry in comparison.entries:
        is_ours = entry.kind == "ours"
        label = f"**{entry.label}**" if is_ours else f"{entry.label} ({KINDS[entry.kind].lower()})"
        values = zip(columns, entry.values, strict=True)
        table.append([label, *(column.written(value) for column, value in values)])
    blocks = [
        f"### {comparison.title}",
        comparison.answer,
        "\n".join(f"| {' | '.join(cells)} |" for cells in table),
        "\n".join(f"- **{name}.** {text}" for name, text in benchmark.notes(comparison).items()),
    ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    write_results_page()
