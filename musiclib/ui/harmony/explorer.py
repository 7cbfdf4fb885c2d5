"""The Map tab: click a slice or pick notes, hear it, and walk to its neighbours."""

from functools import lru_cache

import numpy as np
import streamlit as st

from musiclib.convert import file_bytes
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import TRIADS
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.names import chord, exact_chords
from musiclib.harmony.slices import SILENCE, SLICE_COUNT, pitch_classes, slice_of
from musiclib.harmony.voicing import chord_score
from musiclib.score.model import Ints
from musiclib.score.theory import PITCH_CLASS_NAMES
from musiclib.ui.charts import chart
from musiclib.ui.harmony.map_figure import map_figure
from musiclib.ui.page import problems
from musiclib.ui.player import player

_SHOWN = ("Triads", "Chords", "500 slices")
_COLOURS = ("Colour by root", "By quality")
_NEIGHBOURS = 8
_PLAY = "_harmony-play"


def show_map(subject: Experiments) -> None:
    """The map beside the chosen chord."""
    picture, panel = st.columns([3, 2], gap="large")
    with panel:
        notes = st.pills(
            "Pick notes, or click the map",
            PITCH_CLASS_NAMES,
            selection_mode="multi",
            default=["C", "E", "G"],
            key="notes",
            wrap=True,
            on_change=_play,
            bind="query-params",
        )
        chosen = slice_of(map(PITCH_CLASS_NAMES.index, notes))
        with problems():
            _show_chord(subject.embedding, chosen)
    with picture:
        _show_points(subject.embedding, chosen)


@lru_cache(maxsize=256)
def chords_mp3(*slices: int) -> bytes:
    """These chords, one after another."""
    return file_bytes(chord_score(list(slices)), ".mp3")


def _show_points(embedding: Embedding, chosen: int) -> None:
    with st.container(horizontal=True):
        shown = st.segmented_control(
            "Show",
            _SHOWN,
            default="Chords",
            required=True,
            key="show",
            bind="query-params",
            label_visibility="collapsed",
        )
        colour = st.segmented_control(
            "Colour by",
            _COLOURS,
            default=_COLOURS[0],
            label_visibility="collapsed",
            required=True,
            key="colour",
            bind="query-params",
        )
    slices = _points(embedding, shown, chosen)
    chart(
        map_figure(embedding, slices, chosen, by_root=colour == _COLOURS[0]),
        key="map",
        on_click=_take_click,
    )
    st.caption(
        "The flat view in which the triads differ most. The grey line joins the major triads by "
        "fifths (C, G, D…): where it makes a ring, the vectors have found the circle of fifths."
    )


def _points(embedding: Embedding, shown: str, chosen: int) -> Ints:
    more = [[], list(exact_chords()), embedding.slices[:500].tolist()][_SHOWN.index(shown)]
    slices = np.unique([*TRIADS, *more, chosen])
    return slices[embedding.knows(slices)]


def _show_chord(embedding: Embedding, chosen: int) -> None:
    if chosen == SILENCE:
        st.info("Pick at least one note.")
        return
    st.subheader(f"{chord(chosen).name} :gray[:small[holds {chord(chosen).notes}]]", anchor=False)
    player(chords_mp3(chosen), key="chord", autoplay=st.session_state.pop(_PLAY, False))
    neighbours = embedding.neighbours(chosen, count=_NEIGHBOURS)
    st.caption("Its nearest slices, with their cosine distances. Choose one to hear it.")
    with st.container(horizontal=True, gap="xsmall", key="nearest"):
        for rank, each in enumerate(neighbours):
            label = f"**{each.name}** :gray[{each.distance:.2f}]"
            st.button(label, key=f"neighbour-{rank}", on_click=_choose, args=(each.slice,))
    st.caption("C+D is C major with a D added. Brackets list notes that make no chord.")


def _take_click() -> None:
    match st.session_state["map"]["selection"]["points"]:
        case [{"customdata": int(slice_)}, *_] if 0 < slice_ < SLICE_COUNT:
            _choose(slice_)


def _choose(slice_: int) -> None:
    st.session_state["notes"] = [PITCH_CLASS_NAMES[each] for each in pitch_classes(slice_)]
    _play()


def _play() -> None:
    st.session_state[_PLAY] = True
