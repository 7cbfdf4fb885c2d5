"""Rows as a CSV file that spreadsheets open as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """The file's content. Text that a spreadsheet would take for a formula stays text."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(map(_as_text, row) for row in rows)
    # Without its signature, Excel would not read the file as UTF-8.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    return text.getvalue().encode(encoding, "backslashreplace")


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
