"""The Replace tab: a piece before and after each slice is swapped for a near one."""

from dataclasses import replace

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.harmony.experiments.findings import replacement_finding
from musiclib.harmony.experiments.replace import replace_slices, shares_in_key
from musiclib.harmony.experiments.suite import Experiments, with_controls
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.harmony.experiments import CONTROLS_NOTE
from musiclib.ui.harmony.figures import in_key_figure
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.music import downloads, score_player
from musiclib.ui.page import remember
from musiclib.ui.pieces import choose_piece, piece_score, say_if_private

_MOST_BEATS = 20_000
_PLAYED_S = 30


def show_replacement(subject: Experiments, link: HarmonyLink) -> None:
    """Both versions to hear, how much stays in key, and the new one to download."""
    chosen = choose_piece()
    piece = piece_score(chosen)
    if len(piece.beat_starts_quarters()) > _MOST_BEATS:
        raise MusiclibError(
            f"This page replaces up to {_MOST_BEATS:,} beats; use musiclib harmony replace."
        )
    widgets.slider(
        link.neighbours,
        "Neighbours considered",
        help="Every beat is swapped for one of this many nearest slices: the one whose notes the "
        "others share most, which tends to hold the key.",
    )
    count = link.neighbours.value
    result = remember(
        "replaced",
        (piece, subject, count),
        lambda: replace_slices(piece, subject.embedding, neighbours=count),
        notes=len(piece),
    )
    versions = {"Before": piece, "After": result.score}
    for column, (label, score) in zip(st.columns(2), versions.items(), strict=True):
        with column:
            st.markdown(f"**{label}**")
            score_player(_opening(score), key=label.lower(), polyphonic=True)
    changed = (result.after != result.before).sum()
    st.caption(
        f"{changed:,} of the {len(result.before):,} beats have a new slice. The players hold up to "
        f"{_PLAYED_S} seconds; the downloads hold the whole new piece."
    )
    say_if_private([chosen])
    replaced = replace(result.score, title=f"{piece.title} replaced")
    downloads(replaced, "the whole new piece", polyphonic=True)

    counts = range(1, int(link.neighbours.high) + 1)
    shares = remember(
        "harmony-in-key",
        (piece, subject),
        lambda: {
            run.label: shares_in_key(piece, run.embedding, counts) for run in with_controls(subject)
        },
    )
    chart(in_key_figure(shares, result.in_key_before, count), key="in-key")
    after = [each[count - 1] for each in shares.values()]
    st.markdown(replacement_finding(piece.key, count, result.in_key_before, after))
    st.caption(CONTROLS_NOTE)


def _opening(score: Score) -> Score:
    starts_s = score.seconds(score.onset_quarters)
    later = score.onset_quarters[starts_s > starts_s[0] + _PLAYED_S]
    return score.until(later[0]) if len(later) else score
