"""The Generate page's settings. All but uploads live in the URL, so a link shares the tune."""

from dataclasses import dataclass

import streamlit as st

from musiclib.audio.synth import INSTRUMENTS
from musiclib.markov.counts import MAX_ORDER
from musiclib.markov.lab import ARTICLE_SIZES
from musiclib.markov.recipe import DEFAULT_BARS, DEFAULT_ORDER, DEFAULT_SEED, MODELS, Recipe
from musiclib.markov.typed import parse_notes
from musiclib.score.model import DEFAULT_TEMPO_BPM, Score
from musiclib.score.theory import ALL_KEYS, Key, Meter
from musiclib.ui.page import problems
from musiclib.ui.shelf import SCORE_KINDS, piece_named, shelve_uploads

_AUTOMATIC = "Automatic"
_METERS = ("2/4", "3/4", "4/4", "5/4", "2/2", "3/2", "3/8", "6/8", "7/8", "9/8", "12/8")
_MOST_BARS = 64
_SEEDS = 1_000_000


@dataclass(frozen=True)
class Settings:
    """What to compose, from how many of the training pieces (or all), and what plays it."""

    recipe: Recipe
    pieces: int | None
    instrument: str


def order_slider(label: str, *, key: str, default: int) -> int:
    """A slider for the Markov order."""
    tip = "How many of the last notes the model looks at when it picks the next one."
    return st.slider(label, 0, MAX_ORDER, default, key=key, bind="query-params", help=tip)


def choose_model() -> tuple[str, int]:
    """The model and its order, beside a button for the next seed."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width=300):
            order = order_slider("Markov order", key="order", default=DEFAULT_ORDER)
        model = st.radio(
            "Model",
            MODELS,
            key="model",
            bind="query-params",
            horizontal=True,
            help="**viewpoints** listens to pitch, interval, key and rhythm at once, and remembers "
            "its own motifs. **plain** is one Markov chain on the picture's columns. **chords** is "
            "the plain model on every voice.",
        )
        st.button("Another variation", on_click=_next_seed, icon=":material/casino:")
    return model, order


def _next_seed() -> None:
    st.session_state["seed"] = (st.session_state.get("seed", DEFAULT_SEED) + 1) % _SEEDS


def choose_settings(model: str, order: int) -> Settings:
    """The rest of the settings, folded away."""
    pieces = st.radio(
        "Pieces to learn from",
        [*ARTICLE_SIZES, "All"],
        len(ARTICLE_SIZES),
        key="pieces",
        bind="query-params",
        horizontal=True,
    )
    with st.popover("More settings", icon=":material/tune:", width="stretch"):
        left, right = st.columns(2)
        bars = left.number_input(
            "Length in bars", 1, _MOST_BARS, DEFAULT_BARS, key="bars", bind="query-params"
        )
        tempo_bpm = right.number_input(
            "Tempo", 40, 240, int(DEFAULT_TEMPO_BPM), 10, key="tempo", bind="query-params"
        )
        meter = left.selectbox("Meter", [_AUTOMATIC, *_METERS], key="meter", bind="query-params")
        key = right.selectbox(
            "Key", [_AUTOMATIC, *map(str, ALL_KEYS)], key="key", bind="query-params"
        )
        instrument = left.selectbox(
            "Instrument", list(INSTRUMENTS), key="instrument", bind="query-params"
        )
        seed = right.number_input("Seed", 0, _SEEDS, DEFAULT_SEED, key="seed", bind="query-params")
        temperature = left.slider(
            "Temperature",
            0.0,
            3.0,
            1.0,
            0.1,
            format="%.1f",
            key="temperature",
            bind="query-params",
            help="Below 1 favours the likeliest notes, and above 1 gives unlikely ones a chance.",
        )
        max_copy = right.number_input(
            "Copy limit",
            1,
            100,
            None,
            key="max_copy",
            bind="query-params",
            placeholder="None",
            help="The most notes in a row that may match the training music, in any transposition.",
        )
    opening = _choose_opening(can_continue=model != "chords")
    recipe = Recipe(
        model,
        order,
        bars,
        None if meter == _AUTOMATIC else Meter.parse(meter),
        None if key == _AUTOMATIC else Key.parse(key),
        seed,
        temperature,
        max_copy,
        tempo_bpm,
        opening,
    )
    return Settings(recipe, pieces if isinstance(pieces, int) else None, instrument)


def _choose_opening(*, can_continue: bool) -> Score | None:
    """The visitor's own first notes. An upload comes before typed ones."""
    with st.popover("Continue my tune", icon=":material/edit:", width="stretch"):
        typed = st.text_input(
            "Type the first notes",
            max_chars=600,
            key="notes",
            bind="query-params",
            placeholder="C4 E G:2 F:1/2 E:1/2 D",
        )
        st.caption("A length in quarter notes follows a colon, and r is a rest.")
        file = st.file_uploader("Or upload a tune", key="opening-upload", help=f"{SCORE_KINDS}.")
        bars = st.number_input("Bars of it to keep", 1, _MOST_BARS - 1, 2, disabled=not file)
    names, _ = shelve_uploads([file] if file else [], key="opening-upload")
    if not names and not typed.strip():
        return None
    if not can_continue:
        st.caption("The chords model starts afresh; choose another to continue your tune.")
        return None
    if names:
        return piece_named(names[0]).first_sounding_bars(bars)
    with problems():
        return parse_notes(typed)
    return None
