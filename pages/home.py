"""The home page: a song image to hear, and the way to each idea."""

import streamlit as st

from musiclib.corpus.builtin import builtin_piece
from musiclib.harmony.settings import PAPER_CITATION
from musiclib.ui.music import score_player
from musiclib.ui.page import open_page
from musiclib.ui.state.parameters import Link

IDEAS = {
    "Songs as images": (
        "See a score as a picture, then let a Markov model paint a new one. How much should it "
        "remember?",
        {
            "score": "Picture a score",
            "generate": "Write a new tune",
            "compose": "Draw your own, and harmonize it",
        },
    ),
    "Music as words": (
        "Treat each beat as a word, and word2vec finds the circle of fifths. What else does it "
        "really learn?",
        {"harmony": "Explore harmony", "library": "Find scores to learn from"},
    ),
    "Vocal or instrumental": (
        "Upload a song to see where the singing is, and how instrumental it is. Can you fool it?",
        {"vocals": "Find the vocals", "evidence": "Check our figures"},
    ),
}

open_page(
    "Musiclib",
    "See, hear and question three ideas from music computing. The picture below is a piece by "
    "Mozart, with pitch running up and time running across. Press play, then pick an idea.",
    Link,
)
score_player(builtin_piece("Mozart: Sonata K. 545, opening"), key="home", polyphonic=True)

for column, (idea, (text, links)) in zip(st.columns(3, border=True), IDEAS.items(), strict=True):
    column.markdown(f"**{idea}**  \n{text}")
    with column.container(gap=None):
        for page, label in links.items():
            st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")

st.caption(
    "The ideas come from the article on songs as images by Asdar, Iyer, Kaufer, Palwayi and Zhang "
    f"(2018); the paper by {PAPER_CITATION}; and Musixmatch's article “Using AI to detect "
    "instrumental tracks”."
)
