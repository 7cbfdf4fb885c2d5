"""The Generate page: a Markov model learns song images, and paints a new one."""

import streamlit as st

from musiclib.ui import widgets
from musiclib.ui.charts import preload_charts
from musiclib.ui.compose.opening import edit_button
from musiclib.ui.generate.composing import tune_for
from musiclib.ui.generate.controls import choose_order, choose_settings, opening_of
from musiclib.ui.generate.lab import show_curves, show_two_orders
from musiclib.ui.generate.link import LAB_TAB, SHEET_TAB, GenerateLink
from musiclib.ui.generate.result import show_tune
from musiclib.ui.generate.trend import show_trend
from musiclib.ui.generate.why import show_why
from musiclib.ui.learning import learn
from musiclib.ui.music import downloads, sheet_music
from musiclib.ui.page import on_phone, open_page, problems
from musiclib.ui.pieces import say_if_private
from musiclib.ui.training import choose_training_set

link = open_page(
    "Generate a tune",
    "A Markov model wrote this tune. Its order is how many notes it looks back on.",
    GenerateLink,
)
left, choices = st.columns([11, 4], gap="large")
result = left.container(gap="xsmall")
with result:
    beside_order, buttons = choose_order(link)
with choices:
    training = choose_training_set()
    choose_settings(link, training)

instrument = link.instrument.value
with result.container():
    repertoire = learn(training, link.pieces.value or None)
    recipe = link.recipe(opening_of(link))
if not recipe.max_copy:
    with beside_order:
        show_trend(link.music.value, len(repertoire.scores), recipe.model, recipe.order)

tune = None
with result, problems():
    with st.container():  # A notice here must not move the player, which would stop its sound.
        tune = tune_for(repertoire, recipe, slot="generate")
    show_tune(tune, key="generate", instrument=instrument, selected=link.column)
    say_if_private([*training.pieces, *filter(None, [link.opening.value])])
    with buttons:
        downloads(tune.score, "this tune", polyphonic=tune.polyphonic, instrument=instrument)
    with choices:
        edit_button(tune.melody, width="stretch")

with result, widgets.open_tab(link.view), problems():
    if link.view.value == LAB_TAB:
        show_two_orders(repertoire, recipe, link)
        show_curves(training.builtin, repertoire, link.model.value)
    elif tune and link.view.value == SHEET_TAB:
        sheet_music(tune.score, width=2400)
    elif tune:
        show_why(tune, link.column.value)
if not on_phone():
    preload_charts()
