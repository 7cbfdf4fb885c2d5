"""The listener: its settings, the style that it knows, and what it makes of a piece."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from musiclib.corpus.builtin import BUILTIN_SETS, DEFAULT_SET, STYLE_SETS
from musiclib.models.attribution import StyleMatch, rank_styles
from musiclib.models.registry import MELODY_MODELS, MODELS
from musiclib.models.style import Style
from musiclib.models.surprise import PieceSurprise, surprise
from musiclib.progress import reporting
from musiclib.score.model import Score
from musiclib.score.theory import Key
from musiclib.ui import widgets
from musiclib.ui.learning import learn
from musiclib.ui.page import heavy, remember
from musiclib.ui.score.link import ScoreLink
from musiclib.ui.state.pieces import Piece
from musiclib.ui.training import TrainingSet, choose_training_set

_QUICK_NOTES = 300  # a built-in style measures this many without a place in the queue
_OWN_STYLE = "Your training music"


def count_builtin_styles() -> Iterator[object]:
    """Count each built-in style in turn, for this page and for those that compose."""
    note = Score.from_notes([(0, 1, 60)], key=Key())
    for name in STYLE_SETS:
        yield surprise(note, learn(TrainingSet(name)), key=note.key)


def choose_listener(link: ScoreLink, piece: Piece) -> TrainingSet:
    """The listener's controls. Returns its training music, which leaves out the piece itself."""
    training = choose_training_set()
    descriptions = (f"**{name}**: {MODELS[name].description}" for name in MELODY_MODELS)
    widgets.segmented_control(link.model, "Model", help="\n\n".join(descriptions))
    widgets.segmented_control(
        link.memory,
        "Memory",
        help="Long-term memory counts the training music, and short-term memory the piece so far. "
        "The neural model's network always knows its folk tunes and the piece so far.",
    )
    widgets.slider(link.order, "Order", help="The most notes that a Markov context holds.")
    if piece not in training.pieces:
        return training
    if others := tuple(each for each in training.pieces if each is not piece):
        st.caption("The piece itself is left out of the training music.")
        return TrainingSet(pieces=others)
    st.caption(f"A piece cannot train its own listener, so this uses {BUILTIN_SETS[DEFAULT_SET]}.")
    return TrainingSet(DEFAULT_SET)


def style_name(training: TrainingSet) -> str:
    """What the page calls the listener's music."""
    return BUILTIN_SETS[training.builtin] if training.builtin else _OWN_STYLE


def surprise_of(piece: Piece, tune: Score, style: Style, link: ScoreLink) -> PieceSurprise:
    """The surprise of ``tune``, which is the piece's melody or the opening of it."""
    model, order, memory = link.model.value, link.order.value, link.memory.value

    def work() -> PieceSurprise:
        measure = partial(
            surprise, tune, style, model=model, order=order, memory=memory, key=piece.key
        )
        if len(tune) <= _QUICK_NOTES and link.music.value in BUILTIN_SETS:
            return measure()
        with heavy("Listening…") as progress:
            return measure(progress=progress)

    return remember("surprise", (piece.reference, piece.name, style, model, order, memory), work)


def ranking_of(tune: Score, training: TrainingSet, style: Style) -> list[StyleMatch]:
    """The built-in sets and the visitor's own music, from the nearest to the tune."""

    def work() -> list[StyleMatch]:
        styles = {BUILTIN_SETS[name]: learn(TrainingSet(name)) for name in STYLE_SETS}
        with heavy("Asking each style…") as progress, reporting(progress):
            return rank_styles(tune, styles | {style_name(training): style})

    return remember("whose", (tune.fingerprint, training.builtin is None and style), work)
