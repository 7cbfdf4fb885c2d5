"""The Generate page: a Markov model learns song images, and paints a new one."""

import streamlit as st

from musiclib.ui.generate.controls import choose_model, choose_settings
from musiclib.ui.generate.lab import show_curves, show_two_orders
from musiclib.ui.generate.sources import show_tune
from musiclib.ui.generate.tunes import learn, tune_for
from musiclib.ui.generate.why import show_answer, show_why
from musiclib.ui.music import downloads, sheet_music
from musiclib.ui.page import intro, problems
from musiclib.ui.pieces import choose_training_set

TABS = "Sheet music", "Why this note?", "Order lab"

intro(
    "Generate a tune",
    "A Markov model counted which notes follow which, and wrote this new tune. Its order is how "
    "many notes it looks back on: too few and it wanders, too many and it may copy. Click a note "
    "to ask why it came.",
)
result, choices = st.columns([11, 4], gap="large")
with result:
    model, order = choose_model()
with choices:
    training = choose_training_set()
    settings = choose_settings(model, order)
    repertoire = learn(training, settings.pieces)

tune = column = None
with result, problems():
    tune = tune_for(repertoire, settings.recipe, slot="generate")
    column = show_tune(tune, key="generate", instrument=settings.instrument, selectable=True)
    if column is not None:
        show_answer(tune, column)
    downloads(tune.score, polyphonic=model == "chords", instrument=settings.instrument)

if column is not None and column != st.session_state.get("asked"):
    st.session_state["view"] = TABS[1]
st.session_state["asked"] = column

sheet, why, lab = st.tabs(TABS, key="view", bind="query-params")
if sheet.open and tune:
    with sheet:
        sheet_music(tune.score)
if why.open and tune:
    with why:
        show_why(tune, column)
if lab.open:
    with lab, problems():
        show_two_orders(repertoire, settings)
        show_curves(training, model)
