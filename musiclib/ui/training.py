"""Choosing music to learn from: a built-in set, the visitor's own pieces, or library scores."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import streamlit as st

from musiclib.corpus.builtin import BUILTIN_SETS, DEFAULT_SET, FAMOUS_SET, builtin_set
from musiclib.limits import PAGE_LIMITS
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.pieces import are_here, piece_score, piece_uploader
from musiclib.ui.state.pieces import MOST_LIBRARY_SCORES, FamousTunes, Piece, Selection
from musiclib.ui.state.visitor import visitor


@dataclass(frozen=True)
class TrainingSet:
    """A ``builtin`` set, whose results may be shared between visitors, or else ``pieces``.

    Some of the ``famous`` tunes, by title, can stand in place of either.
    """

    builtin: str | None = None
    pieces: tuple[Piece, ...] = ()
    famous: tuple[str, ...] = ()

    @property
    def key(self) -> Hashable:
        """Changes whenever the music does."""
        return (
            self.builtin
            or self.famous
            or tuple((each.reference, each.name) for each in self.pieces)
        )

    def are_here(self) -> bool:
        """Whether all its pieces can be read. If not, say why."""
        return are_here(self.pieces)

    def scores(self, music: Callable[[Piece], Score] = piece_score) -> list[Score]:
        """The ``music`` of each piece, for as many as fit in the page's limit."""
        if self.builtin:
            return list(builtin_set(self.builtin))
        if self.famous:
            return [each for each in builtin_set(FAMOUS_SET) if each.title in self.famous]
        scores: list[Score] = []
        notes = 0
        for piece in self.pieces:
            if (notes := notes + len(piece_score(piece))) > PAGE_LIMITS.notes and scores:
                st.caption(f"Only the first {len(scores)} pieces fit in this page's limit.")
                break
            scores.append(music(piece))
        return scores


def choose_training_set() -> TrainingSet:
    """A menu of sets above an uploader. Until there are pieces, the default set stands in."""
    me = visitor()
    training = me.training

    def keep(piece: Piece, _is_first: bool) -> None:
        training.own.add(piece)
        training.use_own()

    widgets.selectbox(training.music, "Training music")
    linked = me.open_link.parameters() if me.open_link else []
    blends = training.famous.is_in_force() and training.famous in linked
    with st.container():  # The uploader below keeps its place, and so its files.
        if (selection := training.selection) is not None:
            _choose_pieces(selection, from_library=selection is training.library)
            if not selection.value:
                st.caption(f"With no pieces chosen, this uses {BUILTIN_SETS[DEFAULT_SET]}.")
        elif blends:
            _choose_famous(training.famous)
    piece_uploader("Or upload your own scores", key="training-upload", keep=keep)
    if blends and training.famous.value:
        return TrainingSet(famous=training.famous.value)
    if selection is None:
        return TrainingSet(training.music.value)
    return TrainingSet(pieces=selection.value) if selection.value else TrainingSet(DEFAULT_SET)


def _choose_famous(famous: FamousTunes) -> None:
    titles = {each: each for each in famous.options}
    widgets.multiple_menu(
        famous.name, "Tunes to blend", titles, famous.value, famous.set, placeholder="All of them"
    )


def _choose_pieces(selection: Selection, *, from_library: bool) -> None:
    offered = selection.pieces.available()
    if from_library:
        from musiclib.ui.library import library_pieces

        if not (offered := library_pieces()):
            st.page_link("pages/library.py", label="Download some scores first")
            return
    widgets.multiple_menu(
        selection.name,
        "Scores" if from_library else "Pieces",
        {each: _label(each) for each in (*offered, *selection.value)},
        selection.value,
        selection.set,
        max_selections=max(MOST_LIBRARY_SCORES, len(selection.value)) if from_library else None,
    )


def _label(piece: Piece) -> str:
    """Its name, and what was chosen for it on the Score page."""
    part = f"part {piece.part + 1}" if isinstance(piece.part, int) else piece.part
    choices = {"found": None, "top": "top line"}.get(part, part), piece.key
    return " · ".join(map(str, filter(None, (piece.name, *choices))))
