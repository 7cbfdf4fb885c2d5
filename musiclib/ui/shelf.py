"""A visitor's own pieces. They live in that visitor's session, and appear on every page."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from musiclib.corpus.builtin import BUILTIN_PIECES, builtin_piece
from musiclib.errors import MusiclibError
from musiclib.limits import PAGE_LIMITS
from musiclib.score.io.read import parse_scores
from musiclib.score.model import Score
from musiclib.score.theory import Key
from musiclib.ui.page import heavy, plain

SCORE_KINDS = "MusicXML, MIDI, kern, ABC or a song image"


def shelf() -> dict[str, Score]:
    """This visitor's pieces by name, oldest first."""
    return st.session_state.setdefault("_shelf", {})


def piece_named(name: str) -> Score:
    """One of the visitor's pieces or a built-in one, with any correction to its key."""
    corrected = st.session_state.setdefault("_corrected", {})
    return shelf().get(name) or corrected.get(name) or builtin_piece(name)


def correct_key(name: str, key: Key) -> None:
    """Give a piece another key, on every page."""
    home = shelf() if name in shelf() else st.session_state.setdefault("_corrected", {})
    home[name] = replace(piece_named(name), known_key=key)


def shelve(scores: Sequence[Score]) -> list[str]:
    """Add pieces, and return their names. A piece that is already there keeps its place."""
    pieces, names = dict(shelf()), []
    for score in scores:
        name = title = score.title[:80]
        copy = 1
        while name in BUILTIN_PIECES or (name in pieces and pieces[name].notes() != score.notes()):
            copy += 1
            name = f"{title} ({copy})"
        pieces.setdefault(name, replace(score, title=name))
        names.append(name)
    if sum(map(len, pieces.values())) > PAGE_LIMITS.notes:
        raise MusiclibError(
            f"Your pieces would pass {PAGE_LIMITS.notes:,} notes; reload the page to start afresh."
        )
    shelf().update(pieces)
    return names


def shelve_uploads(files: Sequence[UploadedFile], *, key: str) -> tuple[list[str], bool]:
    """Read each new file once. Returns the names of all their pieces, and whether they changed.

    A file that cannot be read is named, and the rest go on.
    """
    before: dict[str, list[str] | str] = st.session_state.get(f"_{key}", {})
    outcomes = {file.file_id: before.get(file.file_id) or _read(file) for file in files}
    st.session_state[f"_{key}"] = outcomes
    names = []
    for outcome in outcomes.values():
        if isinstance(outcome, str):
            st.error(plain(outcome), icon=":material/error:")
        else:
            names += outcome
    return names, bool(names) and outcomes != before


def _read(file: UploadedFile) -> list[str] | str:
    try:
        with heavy("Reading…"):
            return shelve(parse_scores(file.getvalue(), file.name, limits=PAGE_LIMITS))
    except MusiclibError as error:
        return str(error)


def show_piece(name: str) -> None:
    """Make this the chosen piece on every page."""
    st.session_state["piece"] = name
