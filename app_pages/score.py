"""The Score page: a piece as a picture, as sheet music and as sound."""

from dataclasses import replace

import streamlit as st

from musiclib.score.image.song import song_image
from musiclib.score.theory import ALL_KEYS
from musiclib.ui.music import downloads, score_player, sheet_music
from musiclib.ui.page import intro, problems, remember
from musiclib.ui.pieces import choose_piece
from musiclib.ui.shelf import correct_key

intro(
    "Songs as images",
    "This is a piece's melody, moved to C, with one column for each note or rest. Higher notes "
    "are nearer the top, and longer ones are brighter. Press play to hear what the picture holds.",
)
piece = choose_piece()
name = st.session_state["piece"]

picture = st.container()
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.selectbox(
        "Key",
        ALL_KEYS,
        ALL_KEYS.index(piece.key),
        key=f"key-{name}",
        on_change=lambda: correct_key(name, st.session_state[f"key-{name}"]),
        help="Estimated from the notes. Correct it here, and every page follows.",
        width=140,
    )
    parts = dict(enumerate(piece.part_names))
    part = st.selectbox(
        "Part",
        [None, *parts],
        format_func=lambda index: "All parts" if index is None else f"{index + 1}. {parts[index]}",
        placeholder="All parts",
        key=f"part-{name}",
        width=210,
    )
    polyphonic = st.toggle("Every voice", key="voices", bind="query-params")
    fold = st.toggle("Fold to two octaves", key="fold", bind="query-params")
files = st.container()

chosen = piece if part is None else piece.only_part(part)
with picture, problems():
    shown = remember(
        "score-shown",
        (piece, part, polyphonic, fold),
        lambda: song_image(chosen.in_c(), polyphonic=polyphonic, fold=fold).score(),
    )
    score_player(shown, key="score", polyphonic=polyphonic)
    notes = "Light blue notes are struck, dark green ones held" if polyphonic else "Notes are blue"
    st.caption(
        f"**{piece.key}**, {piece.meter}, shown in {shown.key}. {notes}, and rests are red. "
        "Download the PNG, paint on it if you like, and upload it to get the music back."
    )
    with files:
        downloads(replace(shown, title=piece.title), polyphonic=polyphonic)

st.subheader("The first bars, in the piece's own key", anchor=False)
sheet_music(chosen.first_sounding_bars(8))
