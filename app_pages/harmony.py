"""The Harmony page: word2vec on beats of music, with the paper's experiments and two controls."""

import streamlit as st

from musiclib.ui.harmony.choice import choose_embedding
from musiclib.ui.harmony.experiments import show_analogy, show_chords, show_keys
from musiclib.ui.harmony.explorer import show_map
from musiclib.ui.harmony.follow import show_path
from musiclib.ui.harmony.replacement import show_replacement
from musiclib.ui.harmony.training import show_training
from musiclib.ui.page import intro, problems

TABS = {
    "Map": show_map,
    "Chords": show_chords,
    "Keys": show_keys,
    "Analogy": show_analogy,
    "Replace": show_replacement,
    "Follow a piece": show_path,
    "Train": show_training,
}

intro(
    "Chords as words",
    "Music is cut into one-beat slices, and word2vec gives each slice a vector from the company it "
    "keeps, without seeing its notes. Slices used in the same way end up close together. Click a "
    "chord to hear it, or open a tab to test what was learned.",
)
subject = choose_embedding()

tabs = st.tabs(list(TABS), key="view", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, problems():
            show(subject)
