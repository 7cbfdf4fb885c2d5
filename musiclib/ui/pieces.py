"""Choosing music: one piece to look at, or a set to learn from."""

from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from musiclib.corpus.builtin import BUILTIN_PIECES, BUILTIN_SETS, DEFAULT_SET, builtin_set
from musiclib.score.model import Score
from musiclib.ui.shelf import SCORE_KINDS, piece_named, shelf, shelve_uploads, show_piece

LIBRARY_LABEL = "Library downloads"

_OWN, _LIBRARY = "mine", "library"
_SET_LABELS = BUILTIN_SETS | {_OWN: "My own pieces", _LIBRARY: LIBRARY_LABEL}


@dataclass(frozen=True)
class TrainingSet:
    """Pieces to learn from. Only results from a ``builtin`` set may be shared between visitors."""

    label: str
    scores: tuple[Score, ...]
    builtin: str | None = None  # its name in ``BUILTIN_SETS``

    @property
    def key(self) -> Hashable:
        """Changes whenever the pieces do."""
        return self.builtin or self.scores


def choose_piece() -> Score:
    """A menu of pieces beside an uploader. The choice holds on every page, and in the URL.

    The same piece comes back as the same object, so it can be a key for ``remember``.
    """
    menu, upload = st.columns(2)
    file = upload.file_uploader(f"Or upload {SCORE_KINDS}", key="piece-upload")
    names, changed = shelve_uploads([file] if file else [], key="piece-upload")
    if changed:
        show_piece(names[0])
    name = menu.selectbox(
        "Piece",
        [*BUILTIN_PIECES, *shelf()],
        key="piece",
        bind="query-params",
        persist_state="session",
    )
    return piece_named(name)


def choose_training_set(*, key: str = "music", default: str = DEFAULT_SET) -> TrainingSet:
    """A menu of sets above an uploader. Until there are pieces, the default set stands in."""
    menu, choice, upload = st.container(), st.container(), st.container()
    with upload:
        files = st.file_uploader(
            "Or upload your own scores",
            accept_multiple_files=True,
            key=f"{key}-upload",
            help=f"{SCORE_KINDS}. They stay private, and are gone when you leave.",
        )
        uploaded, changed = shelve_uploads(files, key=f"{key}-upload")
    if changed:
        st.session_state[key], st.session_state[f"{key}-own"] = _OWN, list(dict.fromkeys(uploaded))
    name = menu.selectbox(
        "Training music",
        list(_SET_LABELS),
        list(_SET_LABELS).index(default),
        _SET_LABELS.__getitem__,
        key=key,
        bind="query-params",
    )
    if name not in BUILTIN_SETS:
        with choice:
            if scores := _own_pieces(key) if name == _OWN else _downloaded_pieces(key):
                return TrainingSet(_SET_LABELS[name], scores)
            st.caption(f"With no pieces chosen, this uses {BUILTIN_SETS[default]}.")
        name = default
    return TrainingSet(BUILTIN_SETS[name], builtin_set(name), name)


def _own_pieces(key: str) -> tuple[Score, ...]:
    st.session_state.setdefault(f"{key}-own", list(shelf()))
    names = st.multiselect(
        "Pieces", [*shelf(), *BUILTIN_PIECES], key=f"{key}-own", persist_state="session"
    )
    return tuple(map(piece_named, names))


def _downloaded_pieces(key: str) -> tuple[Score, ...]:
    from musiclib.ui.library import choose_downloaded

    return choose_downloaded(key=f"{key}-library")
