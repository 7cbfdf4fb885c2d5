"""A visitor's pieces, with their corrections, and the choices made among them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from os.path import splitext
from typing import TYPE_CHECKING, Literal

import numpy as np

from musiclib.corpus.builtin import BUILTIN_PIECES, BUILTIN_SETS, DEFAULT_SET, FAMOUS_SET
from musiclib.corpus.famous import FAMOUS_TUNES, FIRST_BLEND
from musiclib.errors import MusiclibError
from musiclib.limits import PAGE_LIMITS
from musiclib.score.model import Score
from musiclib.score.theory import Key
from musiclib.ui.state.parameters import Choice, Choices, Parameter

if TYPE_CHECKING:
    from musiclib.corpus.catalogue import Entry

# Where the melody is: a part's index, the top line, or wherever it is found.
Part = int | Literal["top", "found"]

OWN_MUSIC, LIBRARY_MUSIC = "mine", "library"
MUSIC_LABELS = BUILTIN_SETS | {OWN_MUSIC: "My own pieces", LIBRARY_MUSIC: "Library downloads"}
MOST_LIBRARY_SCORES = 100  # to download, or to learn from, at once

_BUILTIN_TITLES = (*BUILTIN_PIECES, *FAMOUS_TUNES)
_UPLOAD, _LIBRARY = "upload-", "library-"
_MOST_LINKED_UPLOADS = 20  # more would make an address too long to open


@dataclass(eq=False)
class Piece:
    """A built-in piece or famous tune, a library score (``entry``) or an ``upload``.

    An upload's ``id`` is a digest of its music, so a link names it without giving anything away,
    and works for whoever uploads the same file.
    """

    id: str
    name: str
    entry: "Entry | None" = None
    upload: Score | None = None
    is_picture: bool = False  # whether the upload was a song image
    key: Key | None = None  # as corrected
    part: Part = "found"

    @property
    def is_missing(self) -> bool:
        """Whether a link names it, but this visitor does not have it."""
        return self.id not in _BUILTIN_TITLES and self.entry is None and self.upload is None

    @property
    def reference(self) -> str:
        """The id and any corrections, as an address gives them. It changes when the music does."""
        part = self.part + 1 if isinstance(self.part, int) else self.part.removeprefix("found")
        return f"{self.id}~{self.key or ''}~{part}".rstrip("~")


class Pieces:
    """Every piece that a visitor has met, by id."""

    def __init__(self) -> None:
        self.by_id = {title: Piece(title, title) for title in _BUILTIN_TITLES}

    def available(self) -> list[Piece]:
        """The visitor's own pieces, newest first, and then the built-in ones."""
        own = [each for each in self.by_id.values() if each.upload is not None or each.entry]
        return [*reversed(own), *map(self.by_id.__getitem__, _BUILTIN_TITLES)]

    def add_upload(self, score: Score) -> Piece:
        """The piece for an uploaded score. The same music keeps its place and its corrections."""
        piece_id = _UPLOAD + score.fingerprint[:10]
        piece = self.by_id.get(piece_id) or Piece(piece_id, "")
        if piece.upload is None:
            held = sum(len(each.upload) for each in self.by_id.values() if each.upload)
            if held + len(score) > PAGE_LIMITS.notes:
                raise MusiclibError(
                    f"{score.title} would take your uploads past {PAGE_LIMITS.notes:,} notes; "
                    "remove some first."
                )
            piece.name, piece.upload = self._unused(score.title), score
        return self.by_id.setdefault(piece_id, piece)

    def add_entry(self, entry: "Entry") -> Piece:
        """The piece for a library score."""
        if (piece_id := _LIBRARY + entry.id) not in self.by_id:
            self.by_id[piece_id] = Piece(piece_id, self._unused(entry.label), entry)
        return self.by_id[piece_id]

    def resolve(self, reference: str) -> Piece:
        """The piece that an address names.

        Its corrections are taken only if the visitor has made none, so Back never undoes one.
        """
        piece_id, key, part, *_ = *reference.split("~"), "", ""
        piece = self.by_id.get(piece_id) or self._from_outside(piece_id[:80])
        if piece.reference == piece.id:
            with suppress(MusiclibError):
                piece.key = Key.parse(key)
            with suppress(ValueError):
                piece.part = "top" if part == "top" else range(1, 1000).index(int(part))
        return piece

    def _from_outside(self, piece_id: str) -> Piece:
        if piece_id.startswith(_LIBRARY):
            from musiclib.corpus.catalogue import catalogue

            for entry in catalogue():
                if _LIBRARY + entry.id == piece_id:
                    return self.add_entry(entry)
        missing = Piece(piece_id, self._unused("An upload that is not here"))
        return self.by_id.setdefault(piece_id, missing)

    def _unused(self, title: str) -> str:
        return unused_name(title[:80], {each.name for each in self.by_id.values()})


def unused_name(name: str, taken: set[str], *, before_suffix: bool = False) -> str:
    """The name, with a number if it is taken. A file's name has that before its suffix."""
    stem, suffix = splitext(name) if before_suffix else (name, "")  # noqa: PTH122
    copies = (f"{stem} ({copy}){suffix}" if copy > 1 else name for copy in count(1))
    return next(each for each in copies if each not in taken)


class PieceChoice(Parameter[Piece | None]):
    """One of a visitor's pieces, or none."""

    def __init__(
        self, name: str, pieces: Pieces, default: Piece | None = None, *, shared: bool = False
    ) -> None:
        super().__init__(name, default, shared=shared)
        self.pieces = pieces

    def parse(self, texts: list[str]) -> Piece | None:
        return self.pieces.resolve(texts[-1]) if texts[-1] else self.default

    def written(self) -> list[str]:
        reference = self.value.reference if self.value else ""
        return [] if reference == (self.default.id if self.default else "") else [reference]


class Selection(Parameter[tuple[Piece, ...]]):
    """Pieces to learn from. An address fills an empty selection, and never replaces one."""

    def __init__(self, name: str, pieces: Pieces, is_in_force: Callable[[], bool]) -> None:
        super().__init__(name, (), shared=True)
        self.pieces = pieces
        self.is_in_force = is_in_force

    def add(self, piece: Piece) -> None:
        """Add a piece, in place of an earlier version of it and of any that are missing."""
        if piece not in self.value:
            kept = (each for each in self.value if not (each.is_missing or _revises(piece, each)))
            self.value = (*kept, piece)

    def remove(self, pieces: Iterable[Piece]) -> None:
        """Leave these out."""
        gone = set(pieces)
        self.value = tuple(each for each in self.value if each not in gone)

    def read(self, texts: list[str]) -> None:
        if not self.value:
            super().read(texts)

    def written(self) -> list[str]:
        return super().written() if self.is_in_force() else []

    def parse(self, texts: list[str]) -> tuple[Piece, ...]:
        references = filter(None, texts[-1].split("|")[: 2 * MOST_LIBRARY_SCORES])
        return tuple(dict.fromkeys(map(self.pieces.resolve, references)))

    def format(self, value: tuple[Piece, ...]) -> list[str]:
        if sum(each.upload is not None for each in value) > _MOST_LINKED_UPLOADS:
            return [f"{_UPLOAD}many"]
        return ["|".join(each.reference for each in value)]


class FamousTunes(Choices):
    """The famous tunes to blend. An address names them only while that set is in force."""

    def __init__(self, is_in_force: Callable[[], bool]) -> None:
        super().__init__("tunes", FAMOUS_TUNES, FIRST_BLEND)
        self.shared, self.is_in_force = True, is_in_force

    def written(self) -> list[str]:
        return super().written() if self.is_in_force() else []


class TrainingMusic:
    """What a visitor's models learn from, on every page."""

    def __init__(self, pieces: Pieces) -> None:
        self.music = Choice("music", MUSIC_LABELS, DEFAULT_SET, shared=True)
        self.own = Selection("use", pieces, lambda: self.music.value == OWN_MUSIC)
        self.library = Selection("scores", pieces, lambda: self.music.value == LIBRARY_MUSIC)
        self.famous = FamousTunes(lambda: self.music.value == FAMOUS_SET)
        self._before_uploads = DEFAULT_SET

    @property
    def selection(self) -> Selection | None:
        """The selection in force, unless a built-in set is."""
        return next((each for each in (self.own, self.library) if each.is_in_force()), None)

    def use_own(self) -> None:
        """Learn from the visitor's own pieces."""
        if self.music.value != OWN_MUSIC:
            self._before_uploads, self.music.value = self.music.value, OWN_MUSIC

    def use_library(self, downloads: list[Piece]) -> None:
        """Learn from the selected library scores, or from these if none are."""
        self.music.value = LIBRARY_MUSIC
        self.library.value = self.library.value or tuple(downloads[:MOST_LIBRARY_SCORES])

    def remove(self, pieces: Iterable[Piece]) -> None:
        """Leave out uploads. After the last, the music chosen before them is back in force."""
        self.own.remove(pieces)
        if not self.own.value and self.music.value == OWN_MUSIC:
            self.music.value = self._before_uploads


def _revises(new: Piece, old: Piece) -> bool:
    """Whether an upload is another's tune under the same title, saved again with changes."""
    if new.upload is None or old.upload is None:
        return False
    return new.upload.title == old.upload.title and np.array_equal(
        new.upload.pitch, old.upload.pitch
    )
