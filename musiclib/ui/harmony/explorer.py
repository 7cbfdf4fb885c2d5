"""The Map tab: click a slice or pick notes, hear it, and see what is near and what comes next."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.names import TRIADS, chord, exact_chords
from musiclib.harmony.slices import SILENCE, SLICE_COUNT, slice_of
from musiclib.harmony.successors import next_chords
from musiclib.score.model import Ints
from musiclib.score.theory import PITCH_CLASS_NAMES, Key
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.components.component import new_event, show_component
from musiclib.ui.harmony.figures import MAP_SHAPES, map_figure
from musiclib.ui.harmony.layout import SOURCE, describe_vectors, require_vectors
from musiclib.ui.harmony.link import MAP_CONTENTS, HarmonyLink
from musiclib.ui.harmony.progression import (
    continue_with,
    play_chords,
    show_progression,
    spelling_key,
)
from musiclib.ui.page import problems

_SUCCESSORS, _NEIGHBOURS = 5, 4


def show_map(link: HarmonyLink) -> None:
    """The map beside the chosen chord."""
    subject = require_vectors(link)
    match new_event("map-clicks"):
        case {"slice": int(slice_)} if 0 < slice_ < SLICE_COUNT:
            link.choose_chord(slice_)
    chosen = slice_of(map(PITCH_CLASS_NAMES.index, link.notes.value))
    picture, panel = st.columns([3, 2], gap="small")
    with panel:
        with problems(), st.container():
            _show_chord(subject.embedding, chosen, link)
        widgets.pills(link.notes, "Click the map, or pick notes", wrap=True)
    with picture:
        slices = _points(subject.embedding, link.show.value, chosen)
        chart(map_figure(subject.embedding, slices, chosen), key="map")
        with st.container(key="unseen-map-clicks"):
            show_component("map_clicks", {"chosen": chosen}, key="map-clicks")
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.segmented_control(link.show, "Show", label_visibility="collapsed")
        describe_vectors(link, subject)
    st.caption(
        f"A slice is the notes that sound in one beat: {MAP_SHAPES}. C+D is C major with a D "
        "added, and brackets list notes that make no chord. The map is the plane in which the "
        "triads differ most. Its grey line joins the major triads by fifths: where it makes a "
        f"ring, the vectors have found the circle of fifths. {SOURCE}"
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
    play_chords([chosen], key="chord", autoplay=link.is_chord_new)
    link.is_chord_new = False
    _offer(
        "**Comes next** in real music. Choose one to build a progression.",
        {each.slice: f"{each.probability:.0%}" for each in next_chords(chosen, count=_SUCCESSORS)},
        partial(continue_with, link, chosen),
        key,
        name="next",
    )
    neighbours = embedding.neighbours(chosen, count=_NEIGHBOURS)
    _offer(
        "**Nearest** by cosine distance: what could stand in for it.",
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
