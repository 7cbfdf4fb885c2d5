"""The Generate page's controls."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from musiclib.generation.order_lab import ARTICLE_SIZES
from musiclib.generation.typed import parse_notes
from musiclib.models.registry import MELODY_MODELS, MODELS
from musiclib.score.melody import without_long_rests
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.generate.link import GenerateLink
from musiclib.ui.page import NoResultError, on_phone, problems
from musiclib.ui.pieces import are_here, chosen_melody, piece_menu, piece_uploader
from musiclib.ui.state.parameters import Number
from musiclib.ui.state.pieces import Piece
from musiclib.ui.training import TrainingSet


def order_slider(order: Number[int], label: str) -> None:
    """A slider for the Markov order."""
    tip = (
        "How many notes the model looks back on: too few and it wanders, too many and it may copy."
    )
    widgets.slider(order, label, help=tip)


def choose_order(link: GenerateLink) -> tuple[DeltaGenerator, DeltaGenerator]:
    """The order, and a button for the next seed. Returns the places beside each."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width=170 if on_phone() else 250):
            order_slider(link.order, "Markov order")
        beside_order = st.container(width=160 if on_phone() else 180)
        buttons = st.container(horizontal=True, gap="xsmall", width="content")
    buttons.button("Another variation", on_click=link.next_seed, icon=":material/casino:")
    return beside_order, buttons


def choose_settings(link: GenerateLink, training: TrainingSet) -> None:
    """The model, the form and the harmony, with the rest folded away."""
    if training.builtin or len(training.pieces) > min(ARTICLE_SIZES):
        widgets.radio(link.pieces, "Pieces to learn from")
    widgets.segmented_control(
        link.model,
        "Model",
        hidden=[name for name in MODELS if name not in MELODY_MODELS],
        help="\n\n".join(f"**{name}**: {MODELS[name].description}" for name in MELODY_MODELS),
        width="stretch",
    )
    with st.container(horizontal=True, gap="xsmall"):
        widgets.selectbox(link.form, "Form", width=115)
        widgets.selectbox(link.texture, "Harmony")
    with st.popover("More settings", icon=":material/tune:", width="stretch"):
        left, right = st.columns(2)
        with left:
            widgets.number_input(link.bars, "Length in bars", placeholder="Learned")
            widgets.selectbox(link.meter, "Meter")
            widgets.selectbox(link.instrument, "Instrument")
            widgets.slider(
                link.temperature,
                "Temperature",
                step=0.1,
                format="%.1f",
                help="Below 1 favours the likeliest notes, and above 1 unlikely ones.",
            )
        with right:
            widgets.number_input(link.tempo, "Tempo", step=10, placeholder="Learned")
            widgets.selectbox(link.key, "Key")
            widgets.number_input(link.seed, "Seed")
            widgets.number_input(
                link.max_copy,
                "Copy limit",
                placeholder="None",
                help="The most notes in a row that may match the training music, in any "
                "transposition.",
            )
    with st.popover("Continue my tune", icon=":material/edit:", width="stretch"):
        _choose_opening(link)


def _choose_opening(link: GenerateLink) -> None:
    def keep(piece: Piece, is_first: bool) -> None:
        if is_first:
            link.opening.set(piece)

    widgets.text_input(link.notes, "Type the first notes", placeholder="C4 E G:2 F:1/2 E:1/2 D")
    st.caption("A length in quarter notes follows a colon, and r is a rest.")
    piece, bars = st.columns([2, 1])
    with piece:
        piece_menu(link.opening, "Or start from a piece", none="None")
    with bars:
        widgets.number_input(
            link.opening_bars, "Bars of it to keep", disabled=not link.opening.value
        )
    piece_uploader("Or upload a tune", key="opening-upload", keep=keep)


def opening_of(link: GenerateLink) -> Score | str | None:
    """The visitor's own first notes, if there are any."""
    piece, typed = link.opening.value, link.notes.value.strip()
    if not piece and not typed:
        return None
    if not piece:
        with problems():
            parse_notes(typed)  # If it is wrong, say so, and still write a tune.
            return typed
        return None
    if not are_here([piece]):
        raise NoResultError
    line = without_long_rests(chosen_melody(piece).score)
    return line.first_sounding_bars(link.opening_bars.value)
