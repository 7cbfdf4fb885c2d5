"""Where the scores and recordings that belong to others are kept."""

import csv
import os
from pathlib import Path


def data_folder() -> Path:
    """The folder named by ``MUSICLIB_TEST_DATA``."""
    if not (folder := os.environ.get("MUSICLIB_TEST_DATA")):
        raise SystemExit("Set MUSICLIB_TEST_DATA to the folder of outside data.")
    return Path(folder)


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows of a manifest or index, in CSV or TSV."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab" if path.suffix == ".tsv" else "excel"))
