"""Every measured figure, as the benchmark command writes it: a file for each benchmark."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from musiclib.files import PACKAGE_DATA

# Each is a module in ``benchmarks``, whose ``run()`` returns its figures.
TITLES = {
    "reading": "Reading scores",
    "keys": "Finding the key",
    "reading_speed": "Reading speed",
    "melody": "Finding the melody",
    "markov": "Predicting and generating melodies",
    "tunes": "Tunes that pass for real ones",
    "surprise": "Surprise, and whose style a tune is in",
    "markov_speed": "Markov speed",
    "harmony": "Harmony experiments",
    "analysis": "Chords and keys",
    "harmonizing": "Harmonizing",
    "harmony_speed": "Harmony speed",
    "vocals": "Vocal detection",
    "vocals_speed": "Vocal detection speed",
    "pages": "Page speed",
    "commands": "Command and call speed",
    "classroom": "A class of thirty",
    "memory": "Memory under the heaviest use",
    "install": "Installing",
}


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


def results_file(name: str) -> Path:
    """Where the figures of one of ``TITLES`` are kept."""
    return PACKAGE_DATA / "results" / f"{name}.json"


def read_results() -> list[Benchmark]:
    """Every benchmark that has been run."""

    def figure(fields: dict) -> Figure:
        return replace(Figure(**fields), rows=[Row(**row) for row in fields["rows"]])

    files = filter(Path.exists, map(results_file, TITLES))
    return [
        Benchmark(**fields | {"figures": [figure(each) for each in fields["figures"]]})
        for fields in (json.loads(file.read_bytes()) for file in files)
    ]
