"""Timelines as text: CSV for spreadsheets, and label tracks for Audacity."""

import re
from collections.abc import Callable
from pathlib import Path

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, replace_file
from musiclib.vocals.timeline import Segment, Timeline

_HEADER = "start_s,end_s,label"


def csv_labels(timeline: Timeline) -> str:
    """A header, and a row for each segment."""
    return f"{_HEADER}\n{_rows(timeline, ',')}"


def audacity_labels(timeline: Timeline) -> str:
    """What Audacity reads with File > Import > Labels."""
    return _rows(timeline, "\t")


def label_format(path: StrPath) -> Callable[[Timeline], str]:
    """The format that a file's name asks for."""
    formats = {".csv": csv_labels, ".txt": audacity_labels}
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise MusiclibError(f"{path} must end in .csv, or in .txt for Audacity.")
    return formats[suffix]


def write_labels(timeline: Timeline, path: StrPath) -> None:
    """Save a timeline's segments as text.

    Parameters
    ----------
    timeline : Timeline
    path : path
        It must end in ``.csv``, or in ``.txt`` for Audacity, so a recording is never overwritten.

    Examples
    --------
    >>> write_labels(detect_vocals("song.mp3"), "song.csv")  # doctest: +SKIP
    """
    replace_file(path, label_format(path)(timeline).encode())


def parse_labels(text: str, name: str) -> list[Segment]:
    """Read labels in either format, also after a spreadsheet or Audacity has saved them again.

    Parameters
    ----------
    text : str
    name : str
        What errors call the file.

    Returns
    -------
    list of Segment

    Examples
    --------
    >>> parse_labels("4,0;8,5;vocal", "song.csv")
    [Segment(start_s=4.0, end_s=8.5, label='vocal')]
    """
    segments = []
    for number, line in enumerate(text.lstrip("\ufeff").lower().splitlines(), 1):
        # Where tabs or semicolons part the fields, a comma is a decimal mark.
        line = line.replace(",", "." if re.search("[\t;]", line) else " ")
        fields = re.sub('[;"]', " ", line).split()
        if not fields or fields == _HEADER.split(",") or fields[0] == "\\":  # Audacity's bands.
            continue
        try:
            start, end, label = fields
            segments.append(Segment(float(start), float(end), label))  # type: ignore[arg-type]
        except ValueError as error:
            raise MusiclibError(
                f"Line {number} of {name} is not a start, a later end, and vocal or instrumental."
            ) from error
    return segments


def _rows(timeline: Timeline, separator: str) -> str:
    rows = ((f"{each.start_s:.3f}", f"{each.end_s:.3f}", each.label) for each in timeline.segments)
    return "".join(f"{separator.join(row)}\n" for row in rows)
