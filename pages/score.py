"""The Score page: a piece as a picture, as sheet music and as sound, and where it surprises."""

import streamlit as st

from musiclib.ui import widgets
from musiclib.ui.compose.opening import edit_button
from musiclib.ui.music import downloads, score_player, sheet_music
from musiclib.ui.page import open_page, problems
from musiclib.ui.pieces import (
    choose_piece,
    chosen_voices,
    piece_score,
    say_if_private,
)
from musiclib.ui.score import ScoreLink
from musiclib.ui.score.view import choose_key_and_part, how_chosen, view_of

link = open_page(
    "Songs as images",
    "A piece's melody, moved to C, with a column for each note or rest. Longer notes are brighter.",
    ScoreLink,
)
piece = choose_piece(on_upload=link.show_upload_whole)
score, polyphonic = piece_score(piece), link.polyphonic

picture = st.container()
controls = st.container(horizontal=True, vertical_alignment="bottom", gap="small")
below = st.container()
with controls:
    choose_key_and_part(piece)
    widgets.toggle(link.surprise, "Surprise")
    widgets.toggle(link.voices, "Every voice")
    widgets.toggle(link.fold, "Fold to two octaves")

with picture, problems():
    with st.container():  # A notice here must not move the player, which would stop its sound.
        view = view_of(piece, polyphonic=polyphonic, fold=link.fold.value)
    with controls:
        shown = "every voice" if polyphonic else "the melody alone"
        holding = f"what is shown: {shown}, in {view.score.key}"
        files = downloads(view.score, holding, polyphonic=polyphonic)
        edit_button(view.score)
    if link.surprise.value:
        from musiclib.ui.score.surprise import show_surprise  # and only then the models

        show_surprise(piece, view, link, below=below, files=files)
    else:
        score_player(
            view.score, key="score", polyphonic=polyphonic, accompaniment=view.accompaniment
        )
        colours = (
            "Light blue notes are struck, dark green ones held, and rests are red."
            if polyphonic
            else f"The melody is blue, rests are red, and other notes grey. {how_chosen(piece)}"
        )
        st.caption(f"**{score.key}**, {score.meter}, shown in {view.score.key}. {colours}")
        say_if_private([piece])

if not link.surprise.value:
    st.subheader("The first bars, in the piece's own key", anchor=False)
    sheet_music(chosen_voices(piece).first_sounding_bars(8))
