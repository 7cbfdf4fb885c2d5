"""The Replace tab: a piece before and after each slice is swapped for a near one."""

from dataclasses import replace

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.harmony.experiments.findings import replacement_finding
from musiclib.harmony.experiments.replace import DEFAULT_NEIGHBOURS, replace_slices, shares_in_key
from musiclib.harmony.experiments.suite import Experiments, with_controls
from musiclib.score.model import Score
from musiclib.ui.charts import chart
from musiclib.ui.harmony.experiments import CONTROLS_NOTE
from musiclib.ui.harmony.figures import in_key_figure
from musiclib.ui.music import downloads, score_player
from musiclib.ui.page import remember
from musiclib.ui.pieces import choose_piece

_MOST_NEIGHBOURS = 30
_MOST_BEATS = 20_000
_PLAYED_S = 30


def show_replacement(subject: Experiments) -> None:
    """Both versions to hear, how much stays in key, and the new one to download."""
    piece = choose_piece()
    if len(piece.beat_starts_quarters()) > _MOST_BEATS:
        raise MusiclibError(
            f"This page replaces up to {_MOST_BEATS:,} beats; use musiclib harmony replace."
        )
    count = st.slider(
        "Neighbours considered",
        1,
        _MOST_NEIGHBOURS,
        DEFAULT_NEIGHBOURS,
        key="neighbours",
        bind="query-params",
        help="Every beat is swapped for one of this many nearest slices: the one whose notes the "
        "others share most, which tends to hold the key.",
    )
    result = replace_slices(piece, subject.embedding, neighbours=count)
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
    downloads(replace(result.score, title=f"{piece.title} replaced"), polyphonic=True)

    counts = range(1, _MOST_NEIGHBOURS + 1)
    shares = remember(
        "harmony-in-key",
        (piece, subject),
        lambda: {
            run.label: shares_in_key(piece, run.embedding, counts) for run in with_controls(subject)
        },
    )
    chart(in_key_figure(shares, result.in_key_before, count), key="in-key")
    chosen = [each[count - 1] for each in shares.values()]
    st.markdown(replacement_finding(piece.key, count, result.in_key_before, chosen))
    st.caption(CONTROLS_NOTE)


def _opening(score: Score) -> Score:
    return score.until(score.onset_quarters[0] + _PLAYED_S * score.tempo_bpm / 60)
