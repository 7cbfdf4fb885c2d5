"""The Library page: search public scores, and download them to use on the other pages."""

import streamlit as st

from musiclib.corpus.catalogue import catalogue, search_library
from musiclib.ui import library
from musiclib.ui.page import intro, problems
from musiclib.ui.pieces import LIBRARY_LABEL

LISTED = 25

intro(
    "Score library",
    f"Search {len(catalogue()):,} public scores: songs, piano music and string quartets. Download "
    "the ones you like, then see them as images or train a model on them.",
)
words, kind = st.columns([2, 1])
query = words.text_input(
    "Composer, title or instruments", placeholder="chopin mazurka", key="q", bind="query-params"
)
forces = kind.selectbox(
    "Written for", ["Anything", "Voice", "Piano", "String quartet"], key="for", bind="query-params"
)
found = [
    entry
    for entry in search_library(query)
    if forces == "Anything" or entry.instrumentation.startswith(forces)
]

results, side = st.columns([3, 2], gap="large")
with results:
    if found:
        shown = f"; the first {LISTED} are listed" if len(found) > LISTED else ""
        st.caption(f"{len(found):,} found{shown}.")
        with st.container(height=340):
            ticked = library.tick_scores(found[:LISTED])
        batch = found[: library.MOST_AT_ONCE]
        with st.container(horizontal=True):
            take_ticked = st.button("Download ticked", type="primary", disabled=not ticked)
            whole = "all" if len(batch) == len(found) else "the first"
            take_batch = st.button(f"Download {whole} {len(batch)}")
        if take_ticked or take_batch:
            library.fetch(ticked if take_ticked else batch)
    else:
        st.info("No score matches; try fewer words.")

with side:
    if mine := list(library.my_downloads()):
        with st.container(border=True):
            st.success(f"Downloaded: {len(mine)}", icon=":material/check:")
            entry = st.selectbox("Score", mine[::-1], format_func=lambda entry: entry.label)
            if st.button("See it as an image", icon=":material/image:"):
                with problems():
                    library.open_on_score_page(entry)
            music = {"music": LIBRARY_LABEL}
            st.page_link("app_pages/generate.py", label="Write tunes from them", query_params=music)
            training = music | {"view": "Train"}
            st.page_link("app_pages/harmony.py", label="Train word2vec", query_params=training)
    if found:
        library.composers_chart(found)
