"""The Map tab: click a slice or pick notes, hear it, and walk to its neighbours."""

from functools import lru_cache

import numpy as np
import streamlit as st

from musiclib.convert import file_bytes
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import TRIADS
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.names import chord, exact_chords
from musiclib.harmony.slices import SILENCE, SLICE_COUNT, slice_of
from musiclib.harmony.voicing import chord_score
from musiclib.score.model import Ints
from musiclib.score.theory import PITCH_CLASS_NAMES
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.components.component import new_event, show_component
from musiclib.ui.components.player import player
from musiclib.ui.harmony.link import MAP_CONTENTS, HarmonyLink
from musiclib.ui.harmony.map_figure import map_figure
from musiclib.ui.page import problems

_NEIGHBOURS = 8


def show_map(subject: Experiments, link: HarmonyLink) -> None:
    """The map beside the chosen chord."""
    match new_event("map-clicks"):
        case {"slice": int(slice_)} if 0 < slice_ < SLICE_COUNT:
            link.choose_chord(slice_)
    chosen = slice_of(map(PITCH_CLASS_NAMES.index, link.notes.value))
    picture, panel = st.columns([3, 2], gap="large")
    with panel:
        widgets.pills(link.notes, "Pick notes, or click the map", wrap=True)
        with problems():
            _show_chord(subject.embedding, chosen, link)
    with picture:
        _show_points(subject.embedding, chosen, link)


@lru_cache(maxsize=256)
def chords_mp3(*slices: int) -> bytes:
    """These chords, one after another."""
    return file_bytes(chord_score(list(slices)), ".mp3")


def _show_points(embedding: Embedding, chosen: int, link: HarmonyLink) -> None:
    with st.container(horizontal=True):
        widgets.segmented_control(link.show, "Show", label_visibility="collapsed")
        widgets.segmented_control(link.by_root, "Colour by", label_visibility="collapsed")
    slices = _points(embedding, link.show.value, chosen)
    chart(map_figure(embedding, slices, chosen, by_root=link.by_root.value), key="map")
    with st.container(key="unseen-map-clicks"):
        show_component("map_clicks", {"chosen": chosen}, key="map-clicks")
    st.caption(
        "The flat view in which the triads differ most. The grey line joins the major triads by "
        "fifths (C, G, D…): where it makes a ring, the vectors have found the circle of fifths."
    )


def _points(embedding: Embedding, shown: str, chosen: int) -> Ints:
    more = [[], list(exact_chords()), embedding.slices[:500].tolist()][MAP_CONTENTS.index(shown)]
    slices = np.unique([*TRIADS, *more, chosen])
    return slices[embedding.knows(slices)]


def _show_chord(embedding: Embedding, chosen: int, link: HarmonyLink) -> None:
    if chosen == SILENCE:
        st.info("Pick at least one note.")
        return
    st.subheader(f"{chord(chosen).name} :gray[:small[holds {chord(chosen).notes}]]", anchor=False)
    player(chords_mp3(chosen), key="chord", autoplay=link.is_chord_new)
    link.is_chord_new = False
    neighbours = embedding.neighbours(chosen, count=_NEIGHBOURS)
    st.caption("Its nearest slices, with their cosine distances. Choose one to hear it.")
    with st.container(horizontal=True, gap="xsmall", key="nearest"):
        for rank, each in enumerate(neighbours):
            label = f"**{each.name}** :gray[{each.distance:.2f}]"
            st.button(label, key=f"neighbour-{rank}", on_click=link.choose_chord, args=[each.slice])
    st.caption("C+D is C major with a D added. Brackets list notes that make no chord.")
