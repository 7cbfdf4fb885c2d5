"""Harmonizing the tune on the page."""

import streamlit as st

from musiclib.harmony.harmonizing import Harmonization, harmonize
from musiclib.ui import widgets
from musiclib.ui.compose.link import SEEDS, ComposeLink
from musiclib.ui.compose.sketch import TICKS_A_QUARTER
from musiclib.ui.page import heavy, remember

_QUICK_QUARTERS = 100


def choose_harmony(link: ComposeLink) -> None:
    """One button to harmonize; after that, the texture and another reading."""
    if not link.texture.value:
        st.button(
            "Harmonize",
            icon=":material/piano:",
            type="secondary" if link.original.value else "primary",
            on_click=link.texture.set,
            args=["chorale"],
            disabled=not link.sketch.notes,
        )
        return
    st.button(
        "Another harmony",
        icon=":material/casino:",
        on_click=lambda: link.reading.set((link.reading.value + 1) % SEEDS),
    )
    widgets.segmented_control(link.texture, "Harmony", label_visibility="collapsed")


def harmonization(link: ComposeLink) -> Harmonization | None:
    """The tune's setting, if one is asked for. A pin under a rest waits for a note to return."""
    sketch, texture, seed = link.sketch, link.texture.value, link.reading.value
    if not (texture and sketch.notes):
        return None

    def work() -> Harmonization:
        tune = sketch.score()
        sounding = {tick for note in sketch.notes for tick in range(note.onset, note.end)}
        pins = {tick / TICKS_A_QUARTER: name for tick, name in sketch.pins if tick in sounding}
        with heavy("Harmonizing…", unless=tune.length_quarters <= _QUICK_QUARTERS):
            return harmonize(tune, seed=seed, pins=pins, texture=texture)

    return remember("compose-harmony", (sketch, texture, seed), work)
