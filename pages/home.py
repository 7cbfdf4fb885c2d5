"""The home page: a song image to hear, and the way to each idea."""

import streamlit as st

from musiclib.corpus.builtin import builtin_piece
from musiclib.harmony.settings import PAPER_CITATION
from musiclib.ui.music import score_player
from musiclib.ui.page import on_phone, open_page
from musiclib.ui.state.parameters import Link

CARDS = {
    "Songs as images": (
        "A Markov model paints a new tune. How much should it remember?",
        {
            "generate": "Hear a new tune",
            "score": "Picture a score",
            "compose": "Draw your own tune",
        },
    ),
    "Chords as words": (
        "Word2vec finds the circle of fifths. What has it really learned?",
        {"harmony": "Explore chords and keys"},
    ),
    "Vocal or instrumental": (
        "A small network finds the singing in a recording. Can you fool it?",
        {"vocals": "Find the vocals"},
    ),
    "Go further": (
        "Work through the ideas, or test them on other music.",
        {
            "lesson": "Take the lesson",
            "evidence": "See how well it works",
            "library": "Find more scores",
        },
    ),
}

open_page(
    "Musiclib",
    "See, hear and question three ideas from music computing. This picture is the start of a "
    "Mozart sonata. Press play.",
    Link,
)
score_player(builtin_piece("Mozart: Sonata K. 545, opening"), key="home", polyphonic=True)

for column, (title, (text, links)) in zip(st.columns(4, border=True), CARDS.items(), strict=True):
    column.markdown(f"**{title}**  \n{text}")
    with column.container(gap="small" if on_phone() else None):  # A finger needs more room.
        for page, label in links.items():
            st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")

st.caption(
    "The ideas come from the article on songs as images by Asdar, Iyer, Kaufer, Palwayi and Zhang "
    f"(2018); the paper by {PAPER_CITATION}; and Musixmatch's article “Using AI to detect "
    "instrumental tracks”."
)
