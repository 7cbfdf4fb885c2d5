"""Reading every piece in a score file or an archive of them, within the limits on size."""

import io
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io import formats
from musiclib.score.io.objects import object_bytes
from musiclib.score.io.sheet import Sheet
from musiclib.score.io.text import one_line
from musiclib.score.model import Score

if TYPE_CHECKING:
    from music21.stream import Stream
    from pretty_midi import PrettyMIDI

OnError = Callable[[MusiclibError], object]
Piece = Score | MusiclibError  # one of a file's pieces, or the reason that it cannot be read

SCORE_SUFFIXES = (
    *(".musicxml", ".xml", ".mxl", ".mid", ".midi", ".kar"),
    *(".krn", ".kern", ".abc", ".png", ".zip"),
)

LEAST_NOTES_A_PIECE = 20  # as counted against the limit, which so bounds the pieces too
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
    reading = _Reading(COMMAND_LIMITS)
    if isinstance(path, str | os.PathLike):
        with open_input(path) as file:
            first = next(reading.pieces(file, str(path)))
    else:
        first = next(reading.pieces(io.BytesIO(object_bytes(path)), type(path).__name__))
    if isinstance(first, MusiclibError):
        raise first
    return first


@contextmanager
def open_input(path: StrPath) -> Iterator[IO[bytes]]:
    """A file opened to read and seek in. Of a pipe, a little more than the limit is taken."""
    try:
        with Path(path).open("rb") as file:
            is_regular = Path(path).is_file()
            yield file if is_regular else io.BytesIO(file.read(COMMAND_LIMITS.score_bytes + 1))
    except OSError as error:
        raise MusiclibError(f"{path} cannot be read: {error.strerror}.") from error


def parse_scores(
    content: bytes,
    name: str,
    *,
    limits: Limits = COMMAND_LIMITS,
    on_error: OnError | None = None,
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
    return readable(read_pieces(io.BytesIO(content), name, limits=limits), on_error)


def read_pieces(file: IO[bytes], name: str, *, limits: Limits = COMMAND_LIMITS) -> list[Piece]:
    """As ``parse_scores`` for an open file, with each faulty piece's error in its place."""
    pieces = list(_Reading(limits).pieces(file, name))
    if isinstance(pieces[0], MusiclibError) and not any(isinstance(x, Score) for x in pieces):
        raise pieces[0]
    return pieces


def readable(pieces: Iterable[Piece], on_error: OnError | None) -> list[Score]:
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


def cannot_read(name: str, error: MusiclibError) -> MusiclibError:
    """A reader's error, such as "It is empty.", as a sentence that names the file."""
    cause = str(error)
    return MusiclibError(f"{name} cannot be read: {cause[0].lower()}{cause[1:]}")


@dataclass
class _Reading:
    """One file as it is read. All that it holds counts against the limits together."""

    limits: Limits
    notes: int = 0
    unpacked_bytes: int = 0

    def pieces(self, file: IO[bytes], name: str) -> Iterator[Piece]:
        """Yield at least one piece, with titles filled in and errors that name the file."""
        try:
            self.limits.check_score_bytes(file.seek(0, os.SEEK_END))
            file.seek(0)
            for member, piece in self._with_notes(formats.load(file, self.limits), depth=0):
                self.notes += max(
                    len(piece) if isinstance(piece, Score) else 0, LEAST_NOTES_A_PIECE
                )
                self.limits.check_notes(self.notes)
                if isinstance(piece, MusiclibError):
                    yield cannot_read(f"{member} in {name}" if member else name, piece)
                elif piece.title:
                    yield piece
                else:
                    yield replace(piece, title=one_line(PurePath(member or name).stem))
        except MusiclibError as error:
            raise cannot_read(name, error) from error

    def _with_notes(self, content: Sheet | bytes, depth: int) -> Iterator[tuple[str, Piece]]:
        """Yield each piece that has notes, after its file's name in an archive, or else ``""``."""
        if isinstance(content, bytes) and content.startswith(b"PK"):
            pieces = self._in_archive(content, depth)
        else:
            pieces = (("", piece) for piece in formats.parse(content, self.limits))
        found = False
        for member, piece in pieces:
            if isinstance(piece, Score):
                self.limits.check_beats(piece.length_in_beats)
            if isinstance(piece, MusiclibError) or len(piece):
                found = True
                yield member, piece
        if not found:
            raise MusiclibError("It has no pitched notes.")

    def _in_archive(self, archive: bytes, depth: int) -> Iterator[tuple[str, Piece]]:
        from musiclib.score.io.archive import score_members

        if depth == _DEEPEST_ARCHIVE:
            raise MusiclibError("It is an archive inside too many others; unpack it first.")
        for member in score_members(archive, (*SCORE_SUFFIXES, ".mscz", ".mscx")):
            self.unpacked_bytes += member.size
            self.limits.check_score_bytes(self.unpacked_bytes)
            try:
                with member.open() as file:
                    content = formats.load(file, self.limits)
                for inner, piece in self._with_notes(content, depth + 1):
                    yield "/".join(filter(None, (member.name, inner))), piece
            except MusiclibError as error:
                self.limits.check_score_bytes(self.unpacked_bytes)
                yield member.name, error
