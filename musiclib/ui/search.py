"""The Library page's search: its settings, its list of scores to tick, and its chart."""

from collections.abc import Sequence
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from musiclib.corpus.catalogue import SOURCES, Entry, catalogue, commonest_composers, search_library
from musiclib.ui import widgets
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.library import downloaded_pieces
from musiclib.ui.page import plain
from musiclib.ui.state.parameters import Choice, Choices, Link, Number, Text
from musiclib.ui.state.pieces import MOST_LIBRARY_SCORES, Piece
from musiclib.ui.state.visitor import Visitor

_LISTED = 25


class LibraryLink(Link):
    """A search, the page of its results, and the ids ticked in any search so far."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.to_see: Piece | None = None  # among the downloads
        self.words = Text("q", max_chars=200)
        self.forces = Choice("for", ["Anything", "Voice", "Piano", "String quartet"])
        self.page = Number("page", 1, 1, 1000)
        self.ticked = Choices("ticked", (entry.id for entry in catalogue()))
        self.words.on_edit = self.forces.on_edit = partial(self.page.set, 1)

    def found(self) -> list[Entry]:
        """The scores that match."""
        forces = self.forces.value.removeprefix("Anything")
        matches = search_library(self.words.value)
        return [entry for entry in matches if entry.instrumentation.startswith(forces)]

    def ticked_entries(self) -> list[Entry]:
        """The scores that are ticked."""
        by_id = {entry.id: entry for entry in catalogue()}
        return [by_id[each] for each in self.ticked.value[:MOST_LIBRARY_SCORES]]

    def tick(self, entry_id: str, is_ticked: bool) -> None:
        """Tick a score, or take its tick away."""
        others = [each for each in self.ticked.value if each != entry_id]
        self.ticked.set(others + [entry_id] * is_ticked)


def show_results(found: Sequence[Entry], link: LibraryLink) -> None:
    """One page of scores, each with a tick box and its terms, and the way to the other pages."""
    pages = -(-len(found) // _LISTED)
    page = link.page.value = min(link.page.value, pages)
    first = (page - 1) * _LISTED
    listed = found[first : first + _LISTED]
    with st.container(horizontal=True, vertical_alignment="center"):
        showing = f"; showing {first + 1} to {first + len(listed)}" * (pages > 1)
        st.caption(f"{len(found):,} found{showing}.")
        if pages > 1:
            key = widgets.bind("page", page, link.page.set, options=pages)
            st.pagination(pages, default=page, key=key, max_visible_pages=5)
    mine = {each.entry for each in downloaded_pieces()}
    is_full = len(link.ticked.value) >= MOST_LIBRARY_SCORES
    with st.container(height=340, key=f"results-{listed[0].id}"):
        for entry in listed:
            facts = [plain(entry.other_names)] * bool(entry.other_names)
            facts += [entry.instrumentation, SOURCES[entry.source].credit, entry.licence]
            facts += ["downloaded"] * (entry in mine)
            is_ticked = entry.id in link.ticked.value
            st.checkbox(
                f"{plain(entry.label)}  \n:small[:gray[{' · '.join(facts)}]]",
                is_ticked,
                key=widgets.bind(
                    f"tick-{entry.source}-{entry.path}", is_ticked, partial(link.tick, entry.id)
                ),
                disabled=is_full and not is_ticked,
            )


def show_downloads(mine: list[Piece], link: LibraryLink) -> None:
    """The visitor's downloads, and the ways to use them."""
    to_see = link.to_see if link.to_see in mine else mine[0]
    with st.container(border=True):
        st.success(f"Downloaded: {len(mine)}", icon=":material/check:")
        names = {each: each.name for each in mine}
        widgets.menu("to-see", "Score", names, to_see, partial(setattr, link, "to_see"))
        if widgets.pressed("See it as an image", icon=":material/image:"):
            link.visitor.piece.set(to_see)
            st.switch_page("pages/score.py")
        with st.container(horizontal=True):
            if widgets.pressed("Write tunes from them"):
                link.visitor.training.use_library(mine)
                st.switch_page("pages/generate.py")
            if widgets.pressed("Train word2vec"):
                from musiclib.ui.harmony.link import HarmonyLink

                link.visitor.training.use_library(mine)
                link.visitor.link(HarmonyLink).view.set("Train")
                st.switch_page("pages/harmony.py")


def composers_chart(entries: Sequence[Entry]) -> None:
    """Who wrote the scores that were found, unless one composer wrote them all."""
    composers = commonest_composers(entries, 12)
    if len(composers) < 2:
        return
    names, counts = list(composers), list(composers.values())
    bars = go.Bar(
        x=counts, y=names, text=counts, orientation="h", marker_color=PALETTE[0], hoverinfo="skip"
    )
    layout = {"title": "Scores by composer", "height": 90 + 28 * len(names)}
    chart(go.Figure(bars, layout).update_yaxes(autorange="reversed"))
