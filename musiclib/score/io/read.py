"""Reading a score file of any kind. Its content, not its name, decides the format."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io.perform import perform
from musiclib.score.io.sheet import Sheet
from musiclib.score.io.text import decoded
from musiclib.score.model import Score

SCORE_SUFFIXES = (
    ".musicxml",
    ".xml",
    ".mxl",
    ".mid",
    ".midi",
    ".kar",
    ".krn",
    ".kern",
    ".abc",
    ".png",
)

_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]{0,999}<")
_OTHER_KINDS = {
    "a PDF; export the score as MusicXML": re.compile(rb"%PDF"),
    "a web page; download the score itself": re.compile(rb"\s*<(!doctype )?html", re.I),
    "a JPEG picture; song images must stay PNG": re.compile(rb"\xff\xd8\xff"),
    "a recording, not a score": re.compile(
        rb"ID3|OggS|fLaC|RIFF....WAVE|....ftyp|\xff[\xf2-\xfb]", re.S
    ),
}
_MOST_BYTES_A_NOTE = 40  # in MIDI, ABC and kern; a far larger file is refused before it is parsed
_LEAST_NOTES_A_PIECE = 20  # as counted against the limit, which so bounds the pieces too


def read_score(path: StrPath) -> Score:
    """The score in a MusicXML, MIDI, kern, ABC or song PNG file; of many ABC tunes, the first.

    Raises ``MusiclibError``, with the file's name and the cause, if it cannot be read.
    """
    return parse_scores(score_file_bytes(path), str(path))[0]


def score_file_bytes(path: StrPath) -> bytes:
    """A file's content, up to one byte past the limit."""
    try:
        with Path(path).open("rb") as file:
            return file.read(COMMAND_LIMITS.score_bytes + 1)
    except OSError as error:
        raise MusiclibError(f"{path} cannot be read: {error.strerror}.") from error


def parse_scores(content: bytes, name: str, *, limits: Limits = COMMAND_LIMITS) -> list[Score]:
    """Every piece in a file's content. Only ABC and kern files hold more than one."""
    try:
        limits.check_score_bytes(len(content))
        scores = [score for score in _parse(content, limits) if len(score)]
        if not scores:
            raise MusiclibError("It has no pitched notes.")
        for score in scores:
            shortest_beat = min(run.meter.beat_quarters for run in score.bar_runs)
            limits.check_beats(score.length_quarters / min(shortest_beat, 1))
    except MusiclibError as error:
        cause = str(error)
        raise MusiclibError(f"{name} cannot be read: {cause[0].lower()}{cause[1:]}") from error
    return [replace(score, title=score.title or PurePath(name).stem) for score in scores]


def _parse(content: bytes, limits: Limits) -> list[Score]:
    from musiclib.score.io import abc, kern, midi, musicxml

    if not content.strip():
        raise MusiclibError("It is empty.")
    if content.startswith(b"PK"):
        return [perform(musicxml.read_compressed_musicxml(content, limits), limits)]
    if content.startswith(b"\x89PNG"):
        from musiclib.score.image.restore import read_png

        return [read_png(content, limits).score()]
    if b"MThd\0\0\0" in content[:160]:  # RIFF and MacBinary wrappers come first
        return [midi.read_midi(content, limits)]
    for kind, signature in _OTHER_KINDS.items():
        if signature.match(content):
            raise MusiclibError(f"It is {kind}.")
    if _XML.match(content):
        return [perform(musicxml.read_musicxml(content, limits), limits)]
    limits.check_notes(len(content) // _MOST_BYTES_A_NOTE)
    text = re.sub(r"\r+\n?|\u2028", "\n", decoded(content))
    if re.search(r"^(\*\*.*\t)?\*\*kern", text, re.M):
        return _perform_each(kern.read_kern(text, limits), limits)
    if re.search(r"^[ \t]*K ?:", text, re.M):
        return _perform_each(abc.read_abc(text, limits), limits)
    if re.search(r"^X ?:", text, re.M):
        raise MusiclibError("It is ABC with no K: line, which must come before the notes.")
    raise MusiclibError("It is not MusicXML, MIDI, kern, ABC or a song image.")


def _perform_each(sheets: Iterable[Sheet], limits: Limits) -> list[Score]:
    scores, notes = [], 0
    for sheet in sheets:
        scores.append(perform(sheet, limits))
        notes += max(len(scores[-1]), _LEAST_NOTES_A_PIECE)
        limits.check_notes(notes)
    return scores
