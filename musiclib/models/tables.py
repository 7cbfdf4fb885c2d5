"""Surprise as rows of plain values, for JSON and for spreadsheets."""

import csv
import io
from collections.abc import Iterable

from musiclib.models.listening import PieceSurprise

_NOTE_FIELDS = ("onset", "duration", "pitch", "probability", "bits", "entropy", "rhythm_bits")
_FORMULA_STARTS = ("=", "+", "-", "@")


def note_rows(found: PieceSurprise) -> list[dict[str, float]]:
    """A row for each note, as ``pandas.DataFrame`` takes them. Times are in quarter notes.

    Parameters
    ----------
    found : PieceSurprise

    Returns
    -------
    list of dict
        With ``onset``, ``duration``, ``pitch``, ``probability``, ``bits``, ``entropy`` and
        ``rhythm_bits``.
    """
    tune = found.melody
    columns = (
        *(tune.onset_quarters.round(6), tune.duration_quarters.round(6), tune.pitch),
        found.probability,
        *(each.round(6) for each in (found.bits, found.entropy, found.rhythm_bits)),
    )
    rows = zip(*(each.tolist() for each in columns), strict=True)
    return [dict(zip(_NOTE_FIELDS, row, strict=True)) for row in rows]


def surprise_csv(pieces: Iterable[tuple[str, str, list[dict[str, float]]]]) -> bytes:
    """A CSV file with a row for each note of these pieces, as (file, title, ``note_rows``)."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["file", "title", *_NOTE_FIELDS])
    for file, title, rows in pieces:
        writer.writerows([_as_text(file), _as_text(title), *row.values()] for row in rows)
    # Without its signature, Excel would not read the file as UTF-8.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    return text.getvalue().encode(encoding, "backslashreplace")


def _as_text(name: str) -> str:
    """A name that no spreadsheet takes for a formula."""
    return "'" * name.lstrip().startswith(_FORMULA_STARTS) + name
