"""The Compose page's folded settings."""

from dataclasses import replace

import streamlit as st

from musiclib.score.theory import ALL_KEYS, Meter
from musiclib.ui import widgets
from musiclib.ui.compose.link import ComposeLink
from musiclib.ui.compose.sketch import TEMPO_RANGE_BPM, TICKS_A_QUARTER
from musiclib.ui.generate.controls import order_slider
from musiclib.ui.generate.link import METERS
from musiclib.ui.training import TrainingSet, choose_training_set

_MOVES = {"− Octave": -12, "− Semitone": -1, "+ Semitone": 1, "+ Octave": 12}


def choose_style(link: ComposeLink) -> TrainingSet:
    """The music and the model that write new bars."""
    with st.popover("Style", icon=":material/library_music:"):
        training = choose_training_set()
        widgets.radio(link.model, "Model")
        order_slider(link.order, "Markov order")
        widgets.slider(link.temperature, "Temperature", step=0.1, format="%.1f")
    return training


def choose_key_and_time(link: ComposeLink) -> None:
    """The tune's key, meter, pickup and tempo, and its instrument."""
    sketch = link.sketch
    with st.popover("Key and time", icon=":material/tune:"):
        left, right = st.columns(2)
        with left:
            widgets.menu(
                "compose-key",
                "Key",
                {key: str(key) for key in ALL_KEYS},
                sketch.key,
                lambda key: link.edit(replace(link.sketch, key=key, pins=())),
                help="Marks the key's rows and guides the harmony. The notes stay where they are.",
            )
            widgets.menu(
                "compose-meter",
                "Meter",
                {each: str(each) for each in (*map(Meter.parse, METERS), sketch.meter)},
                sketch.meter,
                lambda meter: link.edit(link.sketch.barred(meter, link.sketch.pickup)),
            )
            widgets.selectbox(link.instrument, "Instrument")
        with right:
            tempo_key = widgets.bind(
                "compose-tempo",
                sketch.tempo_bpm,
                lambda bpm: link.edit(replace(link.sketch, tempo_bpm=bpm)),
            )
            st.number_input("Tempo", *TEMPO_RANGE_BPM, sketch.tempo_bpm, step=10, key=tempo_key)
            pickups = sorted({*range(0, sketch.bar_ticks, TICKS_A_QUARTER // 2), sketch.pickup})
            widgets.menu(
                "compose-pickup",
                "Pickup, in quarter notes",
                {each: f"{each / TICKS_A_QUARTER:.4g}" for each in pickups},
                sketch.pickup,
                lambda pickup: link.edit(link.sketch.barred(link.sketch.meter, pickup)),
            )
        with st.container(horizontal=True, gap="xsmall"):
            for label, semitones in _MOVES.items():
                if widgets.pressed(label):
                    link.edit(link.sketch.transposed(semitones))
                    st.rerun()
