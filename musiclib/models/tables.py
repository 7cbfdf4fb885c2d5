"""Surprise as rows of plain values, for JSON and for spreadsheets."""

from collections.abc import Iterable

from musiclib.csv_file import csv_bytes
from musiclib.models.listening import PieceSurprise

_NOTE_FIELDS = ("onset", "duration", "pitch", "probability", "bits", "entropy", "rhythm_bits")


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
    rows = ([file, title, *row.values()] for file, title, notes in pieces for row in notes)
    return csv_bytes(["file", "title", *_NOTE_FIELDS], rows)
