"""The results file: every measured figure, as the benchmark command writes it."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from musiclib.files import PACKAGE_DATA

RESULTS_FILE = PACKAGE_DATA / "results.json"


@dataclass(frozen=True)
class Row:
    """One value in a figure, and whose it is."""

    label: str
    value: float
    kind: Literal["ours", "peer", "published", "control", "target"] = "ours"


@dataclass(frozen=True)
class Figure:
    """Values in one unit, how they were measured, and where they are not like for like."""

    title: str
    unit: str
    rows: list[Row]
    method: str
    caveat: str = ""


@dataclass(frozen=True)
class Benchmark:
    """The figures from one run of ``python -m benchmarks NAME``."""

    name: str
    title: str
    machine: str
    figures: list[Figure]


def read_results() -> list[Benchmark]:
    """Every benchmark in the results file."""

    def figure(fields: dict) -> Figure:
        return replace(Figure(**fields), rows=[Row(**row) for row in fields["rows"]])

    return [
        Benchmark(**fields | {"figures": [figure(each) for each in fields["figures"]]})
        for fields in json.loads(RESULTS_FILE.read_bytes())
    ]
