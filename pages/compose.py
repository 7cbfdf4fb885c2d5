"""The Compose page: draw a tune, and have it continued, varied and harmonized."""

import streamlit as st

from musiclib.ui.compose.controls import choose_key_and_time, choose_style
from musiclib.ui.compose.editor import show_editor, take_drawing
from musiclib.ui.compose.harmony import choose_harmony, harmonization
from musiclib.ui.compose.link import ComposeLink
from musiclib.ui.compose.takes import choose_takes, write_take
from musiclib.ui.music import downloads, playable_opening, score_mp3, sheet_music
from musiclib.ui.page import on_phone, open_page, problems, write_address
from musiclib.ui.state.visitor import visitor

take_drawing(visitor().link(ComposeLink))  # first, as it came before any change of a setting
link = open_page(
    "Compose",
    "Click to add or erase a note, and drag to move it. Drag across bar numbers to choose bars.",
    ComposeLink,
)
# Each has its own place, so that nothing moves the player, which would stop its sound.
actions = st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall")
grid = st.container(gap=None)
settings = st.container(horizontal=True, vertical_alignment="center")
notices = st.container()

with settings:
    training = choose_style(link)
    choose_key_and_time(link)
with actions, st.container(horizontal=True, gap="xsmall", width="content"):
    choose_takes(link)
is_under_grid = on_phone() and link.texture.value  # where they would take two rows above it
with (settings if is_under_grid else actions).container(
    horizontal=True, gap="xsmall", width="content"
):
    choose_harmony(link)

setting = sound = None
with notices, problems():
    write_take(link, training)
write_address()
with notices, problems():
    setting = harmonization(link)
score, instrument = setting.score if setting else link.sketch.score(), link.instrument.value

if len(score):
    with settings:  # before the grid, which lets a held download go as soon as it is drawn
        holding = "the tune with its harmony" if setting else "the tune"
        downloads(score, holding, polyphonic=bool(setting), instrument=instrument)
    with notices, problems():
        sound = score_mp3(playable_opening(score), slot="compose", instrument=instrument)
with grid:
    show_editor(link, setting, sound)

if link.tune.is_damaged:
    actions.warning("The tune in this link is cut short, damaged or from a later version.")
if link.notice:
    settings.caption(link.notice)
elif setting:
    settings.caption("Click a numeral to pin that chord, or another.")
if len(score):
    sheet_music(score, numerals=setting.numerals() if setting else ())
