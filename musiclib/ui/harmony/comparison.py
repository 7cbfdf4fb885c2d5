"""The Compare tab: two sets of music, by their chords, progressions and chord distances."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from musiclib.harmony.comparison import (
    ARROW,
    Difference,
    HarmonyProfile,
    compare_harmony,
    harmony_profile,
    shipped_profiles,
)
from musiclib.harmony.experiments.chords import NUMERALS
from musiclib.harmony.numerals import printed
from musiclib.score.theory import Mode
from musiclib.ui import widgets
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.harmony.link import CHOSEN_PIECES, ComparedSet, HarmonyLink
from musiclib.ui.harmony.training import check_size
from musiclib.ui.page import heavy, remember
from musiclib.ui.pieces import piece_uploader, say_if_private
from musiclib.ui.training import TrainingSet

_STYLES = ((PALETTE[0], "", "circle"), (PALETTE[1], "/", "diamond"))


def show_comparison(link: HarmonyLink) -> None:
    """A menu for each set, above what tells the two apart."""
    sides = {"Compare": link.first, "with": link.second}
    *menus, modes = st.columns([2, 2, 1.4])
    for column, (label, side) in zip(menus, sides.items(), strict=True):
        with column:
            widgets.selectbox(side.music, label)
            if side.music.value == CHOSEN_PIECES:
                _choose_pieces(side)
    with modes:
        widgets.segmented_control(link.mode, "in")
    first, second = map(_profile, sides.values())
    if not (first and second):
        return
    names = [
        f"Your {side.music.name} set" if side.music.value == CHOSEN_PIECES else side.music.value
        for side in sides.values()
    ]
    mode = link.mode.value
    found = compare_harmony(first, second, mode=mode)
    kinds = {"Chords": found.chords, "Progressions": found.progressions}
    for column, (kind, differences) in zip(st.columns(2), kinds.items(), strict=True):
        with column:
            st.markdown(f"**{kind} that tell them apart**")
            if differences:
                chart(_differences_figure(differences, names, kind), key=f"compare-{kind}")
            else:
                st.info(f"None differs by more than chance in their {mode} passages.")
    st.markdown("**Distance from the tonic, in vectors trained on each set alone**")
    chart(_distances_figure([first, second], names, mode), key="compare-distances")
    st.caption(
        f"{names[0]}: {_size(first, mode)}. {names[1]}: {_size(second, mode)}. The chords are "
        "found as in Follow a piece, in their local keys, and a lone tune gets those that it "
        "implies. Smaller sets give less certain distances."
    )
    chosen = (side.pieces.value for side in sides.values() if side.pieces.is_in_force())
    say_if_private([piece for pieces in chosen for piece in pieces])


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


def _differences_figure(found: Sequence[Difference], names: list[str], kind: str) -> go.Figure:
    labels = [ARROW.join(map(printed, each.name.split(ARROW))) for each in found]
    shares = [each.first_share for each in found], [each.second_share for each in found]
    bars = [
        go.Bar(
            x=values,
            y=labels,
            name=name,
            orientation="h",
            marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            hovertemplate="%{y}: %{x:.1%}",
        )
        for values, name, (colour, pattern, _) in zip(shares, names, _STYLES, strict=True)
    ]
    layout = {
        "height": 100 + 26 * len(found),
        "xaxis": {"title": f"Share of all {kind.lower()}", "tickformat": "~%", "showgrid": True},
        "yaxis": {"type": "category", "autorange": "reversed", "tickfont_size": 14, "dtick": 1},
    }
    return go.Figure(bars, layout)


def _distances_figure(profiles: list[HarmonyProfile], names: list[str], mode: Mode) -> go.Figure:
    distances = np.array([each.distances[mode] for each in profiles])
    home = NUMERALS.index("I" if mode == "major" else "i")
    order = [index for index in np.argsort(distances[0]) if index != home]
    lines = [
        go.Scatter(
            x=[NUMERALS[index] for index in order],
            y=values[order],
            name=name,
            mode="lines+markers",
            line={"color": colour, "width": 1},
            marker={"symbol": symbol, "size": 9},
        )
        for values, name, (colour, _, symbol) in zip(distances, names, _STYLES, strict=True)
    ]
    axes = {"xaxis": {"type": "category", "dtick": 1}, "yaxis": {"title": "Cosine distance"}}
    return go.Figure(lines, {"height": 300, **axes})
