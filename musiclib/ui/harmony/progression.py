"""The progression that a visitor builds on the map, and the sound of chords."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from musiclib.convert import file_bytes
from musiclib.harmony.names import chord_name, implied_key
from musiclib.harmony.realization import chord_score
from musiclib.score.theory import Key
from musiclib.ui.components.player import player
from musiclib.ui.harmony.link import MOST_CHORDS, HarmonyLink
from musiclib.ui.server import sounds
from musiclib.ui.state.visitor import visitor


def play_chords(slices: Sequence[int], *, key: str, autoplay: bool = False) -> None:
    """A player of these chords, one after another."""
    sound = visitor().sounds[key] = _sound(*slices)
    player(sound.url, key=key, autoplay=autoplay)


@lru_cache(maxsize=128)  # so that a class makes each common chord's sound once
def _sound(*slices: int) -> sounds.Sound:
    return sounds.offer(f"chords {slices}", lambda: file_bytes(chord_score(slices), ".mp3"))


def spelling_key(link: HarmonyLink, chosen: int) -> Key | None:
    """The key that the progression opens in, while the chosen chord ends it; else that chord's."""
    chords = link.chords.value
    return implied_key(chords[0] if chords[-1:] == (chosen,) else chosen)


def continue_with(link: HarmonyLink, chosen: int, following: int) -> None:
    """Add the chosen chord, unless it already ends the progression, and then the one after it."""
    chords = link.chords.value
    added = (following,) if chords[-1:] == (chosen,) else (chosen, following)
    link.chords.set((*chords, *added)[-MOST_CHORDS:])
    link.choose_chord(following)


def show_progression(link: HarmonyLink, chosen: int) -> None:
    """The progression so far, if there is one: its chords, its sound, and buttons to edit it."""
    with st.container():  # always here, so that the parts below keep their places
        if not (chords := link.chords.value):
            return
        with st.container(border=True, gap="xsmall", key="progression"):
            key = implied_key(chords[0])
            st.markdown(" → ".join(f"**{chord_name(each, key)}**" for each in chords))
            play_chords(chords, key="progression")
            with st.container(horizontal=True, gap="small"):
                longer = (*chords, chosen)[-MOST_CHORDS:]
                edits = (
                    (f"Add {chord_name(chosen, key)}", "add", link.chords.set, longer),
                    ("Undo", "undo", _undo, link),
                    ("Clear", "close", link.chords.set, ()),
                )
                for label, icon, edit, argument in edits:
                    st.button(
                        label,
                        key=f"progression-{icon}",
                        icon=f":material/{icon}:",
                        type="tertiary",
                        on_click=edit,
                        args=[argument],
                    )


def _undo(link: HarmonyLink) -> None:
    link.chords.set(chords := link.chords.value[:-1])
    if chords:
        link.choose_chord(chords[-1])
