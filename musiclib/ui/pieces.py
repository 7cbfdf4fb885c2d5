"""Choosing a piece to look at, uploading pieces, and getting at their music."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import streamlit as st

from musiclib.corpus.builtin import FAMOUS_SET, builtin_piece, builtin_set
from musiclib.corpus.famous import FAMOUS_TUNES
from musiclib.errors import MusiclibError
from musiclib.limits import PAGE_LIMITS
from musiclib.progress import Progress
from musiclib.score.io.read import parse_scores
from musiclib.score.io.style_file import is_style_name, parse_style
from musiclib.score.melody import MelodyChoice, find_melody, find_top_line
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.page import NoResultError, heavy, remember, say_missing, say_private
from musiclib.ui.server.memory import make_room
from musiclib.ui.server.queues import LARGEST_JOB_MB
from musiclib.ui.server.uploads import Upload
from musiclib.ui.state.pieces import Piece, PieceChoice
from musiclib.ui.state.visitor import visitor
from musiclib.ui.uploads import PRIVACY, uploader

_LARGE_FILE_BYTES = 500_000
_SCORE_KINDS = "MusicXML, MIDI, kern, ABC or a song image"


def choose_piece(*, on_upload: Callable[[Piece], object] = lambda _: None) -> Piece:
    """A menu of pieces beside an uploader. The page ends there if the choice is not to be had."""
    me = visitor()

    def keep(piece: Piece, is_first: bool) -> None:
        me.training.own.add(piece)
        if is_first:
            me.piece.set(piece)
            on_upload(piece)

    menu, upload = st.columns(2)
    with upload:
        piece_uploader(f"Or upload {_SCORE_KINDS}", key="piece-upload", keep=keep)
    with menu.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        piece_menu(me.piece, "Piece")
        if (piece := me.piece.value) and piece.upload:
            st.button("Remove", icon=":material/delete:", on_click=me.remove_pieces, args=[[piece]])
    if not (piece and are_here([piece])):
        raise NoResultError
    return piece


def piece_menu(choice: PieceChoice, label: str, *, none: str | None = None) -> None:
    """A menu of the visitor's pieces. ``none`` labels the choice of no piece."""
    options: dict[Piece | None, str] = {None: none} if none else {}
    options |= {each: each.name for each in choice.pieces.available()}
    widgets.menu(
        choice.name, label, options, choice.value, choice.set, placeholder="Choose a piece"
    )


def piece_uploader(label: str, *, key: str, keep: Callable[[Piece, bool], object]) -> None:
    """An uploader of scores. ``keep`` is given each piece, and whether it is its batch's first."""
    me = visitor()

    def add(result: tuple[Score, bool], is_first: bool) -> Piece:
        piece = me.pieces.add_upload(result[0])
        piece.is_picture = result[1]
        keep(piece, is_first)
        return piece

    tip = f"{_SCORE_KINDS}, a zip of them, or a saved style. {PRIVACY}"
    uploader(label, key=key, read=_read, keep=add, remove=me.remove_pieces, help=tip)


def _read(upload: Upload, _progress: Progress) -> Iterator[tuple[Score, bool] | MusiclibError]:
    """Each score in a file or a saved style, and whether the file is a picture."""
    if upload.size > _LARGE_FILE_BYTES:  # Reading reports no progress, so it is not watched.
        make_room(LARGEST_JOB_MB)
    content = upload.content()
    errors: list[MusiclibError] = []
    if is_style_name(upload.name):
        scores = parse_style(content, upload.name, limits=PAGE_LIMITS)
    else:
        scores = parse_scores(content, upload.name, limits=PAGE_LIMITS, on_error=errors.append)
    yield from ((score, content.startswith(b"\x89PNG")) for score in scores)
    yield from errors


def are_here(pieces: Sequence[Piece]) -> bool:
    """Whether these pieces can be read. If not, say why, or start to download them."""
    if any(each.is_missing for each in pieces):
        say_missing("an uploaded score", "Upload the same file, or choose other music.")
        return False
    if any(each.entry for each in pieces):
        from musiclib.ui.library import are_downloaded

        return are_downloaded(pieces)
    return True


def say_if_private(pieces: Sequence[Piece]) -> None:
    """Tell the sender of a link if it cannot carry any of these pieces."""
    if any(each.upload for each in pieces):
        say_private("your uploads, so others will be asked for the same files")


def piece_score(piece: Piece) -> Score:
    """The piece's music, under its name and in its corrected key."""

    def load() -> Score:
        if piece.entry:
            from musiclib.ui.library import read_entry

            with heavy("Reading the scores…"):
                score = read_entry(piece.entry)
        elif piece.id in FAMOUS_TUNES:
            score = next(each for each in builtin_set(FAMOUS_SET) if each.title == piece.id)
        else:
            score = piece.upload or builtin_piece(piece.id)
        return replace(score, title=piece.name, known_key=piece.key or score.known_key)

    return remember(f"score-{piece.id}", (piece.name, piece.key), load)


def chosen_voices(piece: Piece) -> Score:
    """The part that the visitor chose, or else the whole score."""
    score = piece_score(piece)
    return score if (part := _part_index(piece, score)) is None else score.only_part(part)


def chosen_melody(piece: Piece) -> MelodyChoice:
    """The melody, from wherever the visitor said that it is."""
    score = piece_score(piece)

    def find() -> MelodyChoice:
        if piece.part == "found":
            return find_melody(score)
        return find_top_line(score, part=_part_index(piece, score))

    return remember(f"melody-{piece.id}", (score, piece.part), find, notes=len(score))


def _part_index(piece: Piece, score: Score) -> int | None:
    return piece.part if isinstance(piece.part, int) and piece.part in score.part else None
