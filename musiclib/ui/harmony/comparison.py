"""The Compare tab: two sets of music, by their chords, progressions and chord distances."""

import numpy as np
import streamlit as st

from musiclib.harmony.comparison import (
    HarmonyComparison,
    HarmonyProfile,
    compare_harmony,
    harmony_profile,
    shipped_profiles,
)
from musiclib.score.theory import Mode
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.harmony.figures import differences_figure, distances_figure
from musiclib.ui.harmony.layout import controls_and_result
from musiclib.ui.harmony.link import CHOSEN_PIECES, ComparedSet, HarmonyLink
from musiclib.ui.harmony.training import check_size
from musiclib.ui.page import heavy, remember
from musiclib.ui.pieces import piece_uploader, say_if_private
from musiclib.ui.training import TrainingSet


def show_comparison(link: HarmonyLink) -> None:
    """A menu for each set, and what tells the two apart."""
    sides = {"Compare": link.first, "with": link.second}
    controls, result = controls_and_result()
    *menus, modes = controls.columns([2, 2, 1.4])
    for column, (label, side) in zip(menus, sides.items(), strict=True):
        with column:
            widgets.selectbox(side.music, label)
            if side.music.value == CHOSEN_PIECES:
                _choose_pieces(side)
    with modes:
        widgets.segmented_control(link.mode, "in")
    with result:
        first, second = map(_profile, sides.values())
        if not (first and second):
            return
        names = [_name(side) for side in sides.values()]
        mode = link.mode.value
        _show_differences(compare_harmony(first, second, mode=mode), names, mode)
    with widgets.expander(link.distances, "Distance from the tonic, in each set's own vectors"):
        if link.distances.value:
            distances = np.array([first.distances[mode], second.distances[mode]])
            chart(distances_figure(distances, names, mode), key="compare-distances")
    st.caption(
        f"{names[0]}: {_size(first, mode)}. {names[1]}: {_size(second, mode)}. The chords are "
        "found as in Follow a piece, in their local keys, and a lone tune gets those that it "
        "implies."
    )
    chosen = (side.pieces.value for side in sides.values() if side.pieces.is_in_force())
    say_if_private([piece for pieces in chosen for piece in pieces])


def _name(side: ComparedSet) -> str:
    return f"Your {side.music.name} set" if side.music.value == CHOSEN_PIECES else side.music.value


def _show_differences(found: HarmonyComparison, names: list[str], mode: Mode) -> None:
    kinds = {"Chords": found.chords, "Progressions": found.progressions}
    for column, (kind, differences) in zip(st.columns(2), kinds.items(), strict=True):
        with column:
            st.markdown(f"**{kind} that tell them apart**")
            if differences:
                chart(differences_figure(differences, names, kind), key=f"compare-{kind}")
            else:
                st.info(f"None differs by more than chance in their {mode} passages.")


def _choose_pieces(side: ComparedSet) -> None:
    from musiclib.ui.library import library_pieces

    selection = side.pieces
    library_pieces()  # makes the scores in the library folder available
    selection.remove(each for each in selection.value if each.id not in selection.pieces.by_id)
    offered = (*selection.pieces.available(), *selection.value)
    widgets.multiple_menu(
        selection.name,
        f"Pieces in the {side.music.name} set",
        {each: each.name for each in offered},
        selection.value,
        selection.set,
        placeholder="Built in, uploaded or from the Library",
    )
    piece_uploader(
        f"Or upload the {side.music.name} set",
        key=f"{selection.name}-upload",
        keep=lambda piece, _is_first: selection.add(piece),
    )


def _profile(side: ComparedSet) -> HarmonyProfile | None:
    """The set's profile; or None, having said why, if its music is not here."""
    if side.music.value != CHOSEN_PIECES:
        return shipped_profiles()[side.music.value]
    music = TrainingSet(pieces=side.pieces.value)
    if not music.pieces:
        st.info(f"Choose or upload some pieces for the {side.music.name} set.")
    if not (music.pieces and music.are_here()):
        return None
    scores = music.scores()
    check_size(scores, instead="musiclib.harmony_profile in Python")

    def make() -> HarmonyProfile:
        with heavy(f"Analysing the {side.music.name} set, and training on it…") as progress:
            return harmony_profile(scores, progress=progress)

    return remember(f"profile-{side.music.name}", music.key, make)


def _size(profile: HarmonyProfile, mode: Mode) -> str:
    pieces = f"{profile.pieces:,} piece{'s' * (profile.pieces != 1)}"
    return f"{sum(profile.chords[mode].values()):,} chords in the {mode} passages of {pieces}"
