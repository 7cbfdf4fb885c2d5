"""The measured comparisons, which the benchmarks write and the Evidence page shows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from musiclib.files import PACKAGE_DATA

# The benchmarks of each topic, in the order shown. Each is a module in ``benchmarks``, whose
# ``run()`` returns a list of comparisons.
TOPICS = {
    "Harmony": ("harmony", "analysis", "harmonizing"),
    "Tunes": ("tunes", "prediction", "attribution"),
    "Vocals": ("vocals", "vocals_speed"),
    "Scores": ("melody", "keys", "reading"),
    "Speed": ("speed", "pages", "classroom"),
}

Kind = Literal["ours", "peer", "published", "baseline"]
KINDS: dict[Kind, str] = {
    "ours": "Musiclib",
    "peer": "Run here",
    "published": "Published",
    "baseline": "Baseline",
}


@dataclass(frozen=True)
class Column:
    """The heading of a column of values, and how they are written.

    ``unit`` follows each value, as in "%", "s", "MB" or "×". Columns with the same unit are drawn
    to one scale. Keep the heading to a word or two, and a table to six columns, to fit a phone.
    """

    heading: str
    unit: str = ""
    decimals: int = 1

    def written(self, value: float | None) -> str:
        """A value with its unit, or a dash where there is none."""
        if value is None:
            return "–"
        space = "" if self.unit in ("", "%", "×") else "\N{NO-BREAK SPACE}"
        return f"{value:,.{self.decimals}f}{space}{self.unit}"


@dataclass(frozen=True)
class Entry:
    """One row of a comparison: a value, or None, for each column.

    A ``peer`` is another tool that was run here, and a ``published`` value is quoted from its
    source. A ``baseline`` is a simple method, a control or real music.
    """

    label: str
    values: Sequence[float | None]
    kind: Kind = "ours"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A user's question, and the measurements that answer it.

    Attributes
    ----------
    title : str
        The question.
    answer : str
        One sentence, which is computed from the values or holds after any rerun.
    measure : str
        What the values are, and which way is better: "Half seconds labelled right".
    columns, entries : sequence
        The table. Values need no rounding.
    method : str
        How the values were measured. Here and below, backticks mark code.
    sources : str
        Who made the data, and where each published value is from.
    caveat : str
        Where the comparison is not like for like.
    """

    title: str
    answer: str
    measure: str
    columns: Sequence[Column]
    entries: Sequence[Entry]
    method: str
    sources: str
    caveat: str = ""

    def __post_init__(self) -> None:
        if any(len(entry.values) != len(self.columns) for entry in self.entries):
            raise ValueError(f"Each entry of “{self.title}” needs a value for every column.")


@dataclass(frozen=True)
class Benchmark:
    """The comparisons from one run of ``python -m benchmarks NAME``."""

    name: str
    machine: str
    figures: Sequence[Comparison]

    def notes(self, comparison: Comparison) -> dict[str, str]:
        """What a reader should know of one of its comparisons, under headings."""
        notes = {
            "Method": comparison.method,
            "Read with care": comparison.caveat,
            "Sources": comparison.sources,
            "Command": f"`python -m benchmarks {self.name}`, on {self.machine}.",
        }
        return {heading: text for heading, text in notes.items() if text}


def results_file(name: str) -> Path:
    """Where a benchmark's comparisons are kept."""
    return PACKAGE_DATA / "results" / f"{name}.json"


def read_results(topic: str | None = None) -> list[Benchmark]:
    """The benchmarks that have been run: those of one of ``TOPICS``, or all."""

    def comparison(fields: dict) -> Comparison:
        fields["columns"] = [Column(**each) for each in fields["columns"]]
        fields["entries"] = [Entry(**each) for each in fields["entries"]]
        return Comparison(**fields)

    names = (name for each in ([topic] if topic else TOPICS) for name in TOPICS[each])
    stored = (json.loads(file.read_bytes()) for file in map(results_file, names) if file.exists())
    return [
        Benchmark(each["name"], each["machine"], list(map(comparison, each["figures"])))
        for each in stored
    ]
