"""The store: everything that belongs to one visitor, and to no one else."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from musiclib.corpus.builtin import BUILTIN_PIECES
from musiclib.ui.server import sessions
from musiclib.ui.server.jobs import Jobs
from musiclib.ui.server.memory import ResultCache
from musiclib.ui.server.sounds import Sound
from musiclib.ui.state.parameters import Flag, Link
from musiclib.ui.state.pieces import Piece, PieceChoice, Pieces, TrainingMusic

if TYPE_CHECKING:
    from musiclib.harmony.experiments.suite import Experiments
    from musiclib.ui.state.recordings import Recordings

PageLink = TypeVar("PageLink", bound=Link)

_STORE = "visitor"


@dataclass
class Binding:
    """A widget's key, the value and options that it shows, and where its edits go."""

    key: str
    first_value: Any
    value: Any
    options: object
    edit: Callable[[Any], object]


class Visitor:
    """What a visitor has brought, made and chosen. It lasts as long as their session."""

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id
        self.pieces = Pieces()
        first_piece = self.pieces.by_id[next(iter(BUILTIN_PIECES))]
        self.piece = PieceChoice("piece", self.pieces, first_piece, shared=True)
        self.training = TrainingMusic(self.pieces)
        self.vectors: Experiments | None = None
        self.time_true = Flag("timed", False, shared=True)  # for every player
        self.tried_downloads: set[Piece] = set()

        self.messages: list[str] = []
        self.jobs = Jobs(self.tell, partial(sessions.is_connected, session_id))
        self.results = ResultCache()
        self.sounds: dict[str, Sound] = {}  # by slot; each is served for as long as it is held

        self.links: dict[object, Any] = {}  # by the class that declares them
        self.open_link: Link | None = None  # of the page on show
        self.bindings: dict[str, Binding] = {}
        self.presses: set[str] = set()  # buttons still to be answered
        self.uploaded: dict[str, dict[str, list[Any]]] = {}  # by uploader and file: what it gave
        self.last_events: dict[str, object] = {}  # by component

    @cached_property
    def recordings(self) -> "Recordings":
        """The sounds on the Vocals page."""
        from musiclib.ui.state.recordings import Recordings

        return Recordings()

    def link(self, kind: Callable[["Visitor"], PageLink]) -> PageLink:
        """This visitor's settings for a page, given the class that declares them."""
        if kind not in self.links:
            self.links[kind] = kind(self)
            self.links[kind].time_true = self.time_true
        return self.links[kind]

    def tell(self, message: str) -> None:
        """Leave a message, which stays on every page until it is dismissed."""
        if message not in self.messages:
            self.messages.append(message)

    def remove_pieces(self, pieces: Iterable[Piece]) -> None:
        """Forget uploads, wherever they are chosen."""
        gone = set(pieces)
        for piece in gone:
            self.pieces.by_id.pop(piece.id, None)
        self.training.remove(gone)
        chosen = (each for link in self.links.values() for each in link.parameters())
        for choice in (self.piece, *chosen):
            if isinstance(choice, PieceChoice) and choice.value in gone:
                choice.value = choice.default


def visitor() -> Visitor:
    """The visitor whose page is being run."""
    if _STORE not in st.session_state:
        st.session_state[_STORE] = Visitor(sessions.current_id())
    return st.session_state[_STORE]


def is_new_visitor() -> bool:
    """Whether this session has no store yet."""
    return _STORE not in st.session_state
