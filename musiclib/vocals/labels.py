"""Timelines as text: CSV for spreadsheets, label tracks for Audacity, and cue sheets."""

import re
from collections import Counter
from dataclasses import astuple
from pathlib import Path

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, replace_file
from musiclib.vocals.timeline import Segment, Timeline

_HEADER = "start_s,end_s,label"
_CUE_FRAMES_PER_S = 75


def label_suffix(path: StrPath) -> str:
    """The suffix of a file of labels, if it names a format."""
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".txt", ".cue"):
        raise MusiclibError(f"{path} must end in .csv, in .txt for Audacity, or in .cue.")
    return suffix


def labels_text(timeline: Timeline, suffix: str, *, sections: bool = False, name: str = "") -> str:
    """The content of a file of labels. See ``write_labels``; ``name`` is the recording's."""
    if suffix == ".cue":
        return _cue_sheet(timeline, name)
    header, separator = (f"{_HEADER}\n", ",") if suffix == ".csv" else ("", "\t")
    rows = map(astuple, timeline.sections if sections else timeline.segments)
    return header + "".join(
        f"{start_s:.3f}{separator}{end_s:.3f}{separator}{label}\n" for start_s, end_s, label in rows
    )


def write_labels(
    timeline: Timeline, path: StrPath, *, sections: bool = False, recording: StrPath | None = None
) -> None:
    """Save a timeline's segments, or its sections, as text.

    Parameters
    ----------
    timeline : Timeline
    path : path
        It must end in ``.csv``, in ``.txt`` for Audacity, or in ``.cue`` for a cue sheet, so a
        recording is never overwritten.
    sections : bool
        Write the sections instead of the segments. A cue sheet always holds the sections.
    recording : path, optional
        The file that a cue sheet plays. By default, a WAV file named like the sheet.

    Examples
    --------
    >>> write_labels(detect_vocals("song.mp3"), "song.csv")  # doctest: +SKIP
    """
    suffix = label_suffix(path)
    name = Path(recording or Path(path).with_suffix(".wav")).name
    text = labels_text(timeline, suffix, sections=sections, name=name)
    replace_file(path, text.encode(errors="replace"))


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


def _cue_sheet(timeline: Timeline, name: str) -> str:
    """A track for each section. The format has no way to escape a quote or a line break."""
    quoted = re.sub(r"[\r\n]", " ", name).replace('"', "'")
    lines = [f'FILE "{quoted}" {"MP3" if name.lower().endswith(".mp3") else "WAVE"}']
    counts: Counter[str] = Counter()
    for number, section in enumerate(timeline.sections, 1):
        counts[section.role] += 1
        count = f" {counts[section.role]}" * (section.role in ("vocal", "break"))
        seconds, frames = divmod(round(section.start_s * _CUE_FRAMES_PER_S), _CUE_FRAMES_PER_S)
        lines += [
            f"  TRACK {number:02} AUDIO",
            f'    TITLE "{section.role.capitalize()}{count}"',
            f"    INDEX 01 {seconds // 60:02}:{seconds % 60:02}:{frames:02}",
        ]
    return "".join(f"{line}\r\n" for line in lines)
