"""Reading a score file of any kind. Its content, not its name, decides the format."""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io.perform import perform
from musiclib.score.io.sheet import Sheet
from musiclib.score.io.text import decoded
from musiclib.score.model import Score

if TYPE_CHECKING:
    from music21.stream import Stream
    from pretty_midi import PrettyMIDI

    from musiclib.score.io.archive import Member

Piece = Score | MusiclibError  # one of a file's pieces, or the reason that it cannot be read

SCORE_SUFFIXES = (
    *(".musicxml", ".xml", ".mxl", ".mid", ".midi", ".kar"),
    *(".krn", ".kern", ".abc", ".png", ".zip"),
)

_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]{0,999}<")
_OTHER_KINDS = {
    "a PDF; export the score as MusicXML": re.compile(rb"%PDF"),
    "a Sibelius or Finale file; export it as MusicXML": re.compile(rb"\x0fSIBELIUS|ENIGMA "),
    "a web page; download the score itself": re.compile(rb"\s*<(!doctype )?html", re.I),
    "a JPEG picture; song images must stay PNG": re.compile(rb"\xff\xd8\xff"),
    "a recording, not a score": re.compile(
        rb"ID3|OggS|fLaC|RIFF....WAVE|....ftyp|\xff[\xf2-\xfb]", re.S
    ),
}
_MOST_BYTES_A_NOTE, _MOST_LINES_A_NOTE = 40, 2  # a far larger text is refused before it is parsed
_LEAST_NOTES_A_PIECE = 20  # as counted against the limit, which so bounds the pieces too
_DEEPEST_ARCHIVE = 3  # a compressed score, in a student's zip, in the class's


def read_score(path: "StrPath | Score | Stream | PrettyMIDI") -> Score:
    """Read a score from a file, or from another library's object.

    Parameters
    ----------
    path : path, Score, music21.stream.Stream or pretty_midi.PrettyMIDI
        A MusicXML, MIDI, kern, ABC, song image or zip file. Of many pieces, the first is read.

    Returns
    -------
    Score

    Raises
    ------
    MusiclibError
        With the file's name and the cause, if it cannot be read.

    Examples
    --------
    >>> import music21
    >>> read_score(music21.converter.parse("tinynotation: 3/4 c4 e- g")).notes()
    [(0.0, 1.0, 60), (1.0, 1.0, 63), (2.0, 1.0, 67)]
    """
    if isinstance(path, Score):
        return path
    if isinstance(path, str | os.PathLike):
        content, name = score_file_bytes(path), str(path)
    else:
        from musiclib.score.io.objects import object_bytes

        content, name = object_bytes(path), type(path).__name__
    first = next(_Reading(COMMAND_LIMITS).pieces(content, name))
    if isinstance(first, MusiclibError):
        raise first
    return first


def score_file_bytes(path: StrPath) -> bytes:
    """A file's content, up to one byte past the limit."""
    try:
        with Path(path).open("rb") as file:
            return file.read(COMMAND_LIMITS.score_bytes + 1)
    except OSError as error:
        raise MusiclibError(f"{path} cannot be read: {error.strerror}.") from error


def parse_scores(
    content: bytes,
    name: str,
    *,
    limits: Limits = COMMAND_LIMITS,
    on_error: Callable[[MusiclibError], object] | None = None,
) -> list[Score]:
    r"""Read every piece in a file's content. ABC, kern and zip files may hold many.

    Parameters
    ----------
    content : bytes
    name : str
        The file's name, for messages and for a piece with no title.
    limits : Limits
    on_error : callable, optional
        Takes the error for each piece that cannot be read while others can. Without it, each
        gives a warning.

    Returns
    -------
    list of Score
        At least one. If none can be read, or the file is past a limit, the error is raised.

    Examples
    --------
    >>> parse_scores(b"T:Scale\nK:Dmaj\nDEFG|", "pasted.abc")
    [<Score 'Scale': 4 notes, D major, 4/4>]
    """
    return readable(parse_pieces(content, name, limits=limits), on_error)


def parse_pieces(content: bytes, name: str, *, limits: Limits = COMMAND_LIMITS) -> list[Piece]:
    """As ``parse_scores``, with each faulty piece's error standing in its place."""
    pieces = list(_Reading(limits).pieces(content, name))
    if isinstance(pieces[0], MusiclibError) and not any(isinstance(x, Score) for x in pieces):
        raise pieces[0]
    return pieces


def readable(
    pieces: Iterable[Piece], on_error: Callable[[MusiclibError], object] | None
) -> list[Score]:
    """The scores among ``pieces``. Each error goes to ``on_error``, or else is a warning."""
    scores = []
    for piece in pieces:
        if isinstance(piece, Score):
            scores.append(piece)
        elif on_error:
            on_error(piece)
        else:
            warnings.warn(str(piece), stacklevel=3)
    return scores


@dataclass
class _Reading:
    """One file as it is read. All that it holds counts against the limits together."""

    limits: Limits
    notes: int = 0
    unpacked_bytes: int = 0

    def pieces(self, content: bytes, name: str) -> Iterator[Piece]:
        """Yield at least one piece, with titles filled in and errors that name the file."""
        try:
            self.limits.check_score_bytes(len(content))
            for member, piece in self._with_notes(self._parse(content, depth=0)):
                self.notes += max(
                    len(piece) if isinstance(piece, Score) else 0, _LEAST_NOTES_A_PIECE
                )
                self.limits.check_notes(self.notes)
                if isinstance(piece, MusiclibError):
                    yield _naming(f"{member} in {name}" if member else name, piece)
                else:
                    yield (
                        piece
                        if piece.title
                        else replace(piece, title=PurePath(member or name).stem)
                    )
        except MusiclibError as error:
            raise _naming(name, error) from error

    def _with_notes(self, pieces: Iterable[tuple[str, Piece]]) -> Iterator[tuple[str, Piece]]:
        found = False
        for member, piece in pieces:
            if isinstance(piece, Score):
                self.limits.check_beats(piece.length_in_beats)
            if isinstance(piece, MusiclibError) or len(piece):
                found = True
                yield member, piece
        if not found:
            raise MusiclibError("It has no pitched notes.")

    def _parse(self, content: bytes, *, depth: int) -> Iterator[tuple[str, Piece]]:
        """Yield each piece with its file's name within an archive, or else with ``""``."""
        if not content.startswith(b"PK"):
            yield from (("", piece) for piece in _parse_plain(content, self.limits))
            return
        from musiclib.score.io.archive import score_members

        if depth == _DEEPEST_ARCHIVE:
            raise MusiclibError("It is an archive inside too many others; unpack it first.")
        for member in score_members(content, (*SCORE_SUFFIXES, ".mscz", ".mscx")):
            self.unpacked_bytes += member.size
            self.limits.check_score_bytes(self.unpacked_bytes)
            try:
                for inner, piece in self._with_notes(self._parse_member(member, depth)):
                    yield "/".join(filter(None, (member.name, inner))), piece
            except MusiclibError as error:
                self.limits.check_score_bytes(self.unpacked_bytes)
                yield member.name, error

    def _parse_member(self, member: "Member", depth: int) -> Iterator[tuple[str, Piece]]:
        from musiclib.score.io import archive, musicxml

        try:
            with member.open() as file:
                is_xml = _XML.match(file.read(1024))
                file.seek(0)
                content = musicxml.read_musicxml(file, self.limits) if is_xml else file.read()
        except MusiclibError:
            raise
        except archive.ZIP_ERRORS as error:
            raise MusiclibError(archive.DAMAGED) from error
        if isinstance(content, Sheet):
            yield "", perform(content, self.limits)
        else:
            yield from self._parse(content, depth=depth + 1)


def _naming(name: str, error: MusiclibError) -> MusiclibError:
    cause = str(error)
    return MusiclibError(f"{name} cannot be read: {cause[0].lower()}{cause[1:]}")


def _parse_plain(content: bytes, limits: Limits) -> Iterable[Piece]:
    if not content or content.isspace():
        raise MusiclibError("It is empty.")
    if content.startswith(b"\x89PNG"):
        from musiclib.score.image.restore import read_png

        return [read_png(content, limits).score()]
    if b"MThd\0\0\0" in content[:160]:  # RIFF and MacBinary wrappers come first
        from musiclib.score.io.midi import read_midi

        return [read_midi(content, limits)]
    for kind, signature in _OTHER_KINDS.items():
        if signature.match(content):
            raise MusiclibError(f"It is {kind}.")
    if _XML.match(content):
        from musiclib.score.io.musicxml import read_musicxml

        return [perform(read_musicxml(io.BytesIO(content), limits), limits)]
    limits.check_notes(len(content) // _MOST_BYTES_A_NOTE)
    limits.check_notes(max(content.count(b"\n"), content.count(b"\r")) // _MOST_LINES_A_NOTE)
    sheets = _parse_text(re.sub(r"\r\r?\n|[\r\u2028]", "\n", decoded(content)), limits)
    return (perform(each, limits) if isinstance(each, Sheet) else each for each in sheets)


def _parse_text(text: str, limits: Limits) -> Iterator[Sheet | MusiclibError]:
    from musiclib.score.io import abc, kern

    if re.search(r"^(\*\*.*\t)?\*\*kern", text, re.M):
        return kern.read_kern(text, limits)
    if re.search(r"^[ \t\xa0>]*K ?:", text, re.M):
        return abc.read_abc(text, limits)
    if re.search(r"^X ?:", text, re.M):
        raise MusiclibError("It is ABC with no K: line, which must come before the notes.")
    raise MusiclibError("It is not MusicXML, MIDI, kern, ABC or a song image.")
