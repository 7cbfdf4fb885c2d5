"""The Replace tab: a piece before and after each slice is swapped for a near one."""

from dataclasses import replace

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.harmony.experiments.findings import replacement_finding
from musiclib.harmony.experiments.replace import Replacement, replace_slices, shares_in_key
from musiclib.harmony.experiments.suite import with_controls
from musiclib.harmony.slices import SILENCE
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.harmony.figures import in_key_figure
from musiclib.ui.harmony.layout import controls_and_result, end_experiment, require_vectors
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.music import downloads, score_player
from musiclib.ui.page import remember
from musiclib.ui.pieces import choose_piece, piece_score, say_if_private

_MOST_BEATS = 20_000
_PLAYED_S = 30


def show_replacement(link: HarmonyLink) -> None:
    """Both versions to hear, how much stays in key, and the new one to download."""
    subject = require_vectors(link)
    controls, players = controls_and_result()
    with controls:
        chosen = choose_piece()
    piece = piece_score(chosen)
    if len(piece.beat_starts_quarters()) > _MOST_BEATS:
        raise MusiclibError(
            f"This page replaces up to {_MOST_BEATS:,} beats; use musiclib harmony replace."
        )
    count = link.neighbours.value
    result = remember(
        "replaced",
        (piece, subject, count),
        lambda: replace_slices(piece, subject.embedding, neighbours=count),
        notes=len(piece),
    )
    with players:
        _show_versions(piece, result, link)
    say_if_private([chosen])

    counts = range(1, int(link.neighbours.high) + 1)
    shares = remember(
        "harmony-in-key",
        (piece, subject),
        lambda: {
            run.label: shares_in_key(piece, run.embedding, counts) for run in with_controls(subject)
        },
    )
    chart(in_key_figure(shares, result.in_key_before), key="in-key")
    after = [each[count - 1] for each in shares.values()]
    st.markdown(replacement_finding(piece.key, count, result.in_key_before, after))
    end_experiment(link, subject)


def _show_versions(piece: Score, result: Replacement, link: HarmonyLink) -> None:
    kept = ((result.after == result.before) & (result.before != SILENCE)).sum()
    after = "**After**" + f" :gray[(beats with no vector stay: {kept:,})]" * bool(kept)
    versions = {"before": ("**Before**", piece), "after": (after, result.score)}
    for column, (key, (title, score)) in zip(st.columns(2), versions.items(), strict=True):
        with column, st.container(gap="xsmall"):
            st.markdown(title)
            score_player(_opening(score), key=key, polyphonic=True, height_px=170)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        widgets.slider(
            link.neighbours,
            "Neighbours considered",
            help="Every beat is swapped for one of this many nearest slices: the one whose notes "
            "the others share most, which tends to hold the key.",
        )
        replaced = replace(result.score, title=f"{piece.title} replaced")
        holding = f"the whole new piece, of which the player has up to {_PLAYED_S} seconds"
        downloads(replaced, holding, polyphonic=True)


def _opening(score: Score) -> Score:
    starts_s = score.seconds(score.onset_quarters)
    later = score.onset_quarters[starts_s > starts_s[0] + _PLAYED_S]
    return score.until(later[0]) if len(later) else score
