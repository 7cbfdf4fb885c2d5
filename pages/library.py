"""The Library page: search public scores, and download them to use on the other pages."""

import streamlit as st

from musiclib.corpus.catalogue import catalogue
from musiclib.ui import widgets
from musiclib.ui.library import downloaded_pieces, start_download
from musiclib.ui.page import open_page
from musiclib.ui.search import LibraryLink, composers_chart, show_downloads, show_results
from musiclib.ui.state.pieces import MOST_LIBRARY_SCORES

link = open_page(
    "Score library",
    f"{len(catalogue()):,} public songs, piano pieces and string quartets, to see as images or "
    "to train a model on.",
    LibraryLink,
)
words, kind = st.columns([2, 1])
with words:
    widgets.text_input(link.words, "Composer, title or instruments", placeholder="chopin mazurka")
with kind:
    widgets.selectbox(link.forces, "Written for")
found = link.found()

results, side = st.columns([3, 2], gap="large")
with results:
    with st.container():
        if found:
            show_results(found, link)
        else:
            st.info("No score matches; try fewer words.")
    with st.container(horizontal=True):
        ticked, batch = len(link.ticked.value), found[:MOST_LIBRARY_SCORES]
        label = f"Download {ticked} ticked" if ticked else "Download ticked"
        if (
            widgets.pressed(label, key="download-ticked", type="primary", disabled=not ticked)
            and ticked
        ):
            start_download(link.ticked_entries())
            link.ticked.set(())
        whole = "all" if len(batch) == len(found) else "the first"
        if batch and widgets.pressed(f"Download {whole} {len(batch)}"):
            start_download(batch)

with side:
    with st.container():
        if mine := downloaded_pieces():
            show_downloads(mine, link)
    composers_chart(found)
