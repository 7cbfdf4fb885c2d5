"""The Map tab: click a slice or pick notes, hear it, and see what is near and what comes next."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import TRIADS
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.names import chord, exact_chords
from musiclib.harmony.slices import SILENCE, SLICE_COUNT, slice_of
from musiclib.harmony.successors import next_chords
from musiclib.score.model import Ints
from musiclib.score.theory import PITCH_CLASS_NAMES, Key
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.components.component import new_event, show_component
from musiclib.ui.components.player import player
from musiclib.ui.harmony.link import MAP_CONTENTS, HarmonyLink
from musiclib.ui.harmony.map_figure import map_figure
from musiclib.ui.harmony.progression import (
    chords_mp3,
    continue_with,
    show_progression,
    spelling_key,
)
from musiclib.ui.page import problems

_SUCCESSORS, _NEIGHBOURS = 5, 4


def show_map(subject: Experiments, link: HarmonyLink) -> None:
    """The map beside the chosen chord."""
    match new_event("map-clicks"):
        case {"slice": int(slice_)} if 0 < slice_ < SLICE_COUNT:
            link.choose_chord(slice_)
    chosen = slice_of(map(PITCH_CLASS_NAMES.index, link.notes.value))
    picture, panel = st.columns([3, 2], gap="large")
    with panel:
        with problems(), st.container():
            _show_chord(subject.embedding, chosen, link)
        widgets.pills(link.notes, "Or pick notes", wrap=True)
    with picture:
        _show_points(subject.embedding, chosen, link)


def _show_points(embedding: Embedding, chosen: int, link: HarmonyLink) -> None:
    slices = _points(embedding, link.show.value, chosen)
    chart(map_figure(embedding, slices, chosen, by_root=link.by_root.value), key="map")
    with st.container(key="unseen-map-clicks"):
        show_component("map_clicks", {"chosen": chosen}, key="map-clicks")
    with st.container(horizontal=True):
        widgets.segmented_control(link.show, "Show", label_visibility="collapsed")
        widgets.segmented_control(link.by_root, "Colour by", label_visibility="collapsed")
    st.caption(
        "The flat view in which the triads differ most. The grey line joins the major triads by "
        "fifths (C, G, D…): where it makes a ring, the vectors have found the circle of fifths. "
        "C+D is C major with a D added, and brackets list notes that make no chord."
    )


def _points(embedding: Embedding, shown: str, chosen: int) -> Ints:
    more = [[], list(exact_chords()), embedding.slices[:500].tolist()][MAP_CONTENTS.index(shown)]
    slices = np.unique([*TRIADS, *more, chosen])
    return slices[embedding.knows(slices)]


def _show_chord(embedding: Embedding, chosen: int, link: HarmonyLink) -> None:
    if chosen == SILENCE:
        st.info("Pick at least one note.")
        return
    key = spelling_key(link, chosen)
    named = chord(chosen, key)
    st.subheader(f"{named.name} :gray[:small[holds {named.notes}]]", anchor=False)
    player(chords_mp3(chosen), key="chord", autoplay=link.is_chord_new)
    link.is_chord_new = False
    _offer(
        "**Comes next** in the training music. Choose one to build a progression.",
        {each.slice: f"{each.probability:.0%}" for each in next_chords(chosen, count=_SUCCESSORS)},
        partial(continue_with, link, chosen),
        key,
        name="next",
    )
    neighbours = embedding.neighbours(chosen, count=_NEIGHBOURS)
    _offer(
        "**Nearest** by cosine distance: what could stand in for it, not what follows it.",
        {each.slice: f"{each.distance:.2f}" for each in neighbours},
        link.choose_chord,
        key,
        name="nearest",
    )
    show_progression(link, chosen)


def _offer(
    caption: str,
    figures: dict[int, str],
    choose: Callable[[int], None],
    key: Key | None,
    *,
    name: str,
) -> None:
    """A button for each slice, with its figure."""
    with st.container(gap="xxsmall"):
        st.caption(caption if figures else f"{caption} There is none.")
        with st.container(horizontal=True, gap="xsmall", key=name):
            for rank, (slice_, figure) in enumerate(figures.items()):
                label = f"**{chord(slice_, key).name}** :gray[{figure}]"
                st.button(label, key=f"{name}-{rank}", on_click=choose, args=[slice_])
