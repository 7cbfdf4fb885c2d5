"""Beside the order's slider: how much is copied at each order, over many tunes."""

import streamlit as st

from musiclib.corpus.builtin import BUILTIN_SETS
from musiclib.generation.copying import COPIED_RUN_NOTES
from musiclib.generation.order_lab import copying_trend
from musiclib.ui.charts import PALETTE

_HEIGHT_PX = 30


def show_trend(music: str, pieces: int, model: str, order: int) -> None:
    """A bar for each order, with this one marked. Other music gets the built-in sets' mean."""
    set_name = music if music in BUILTIN_SETS else None
    shares = copying_trend(set_name, pieces, model)
    bars = "".join(
        f'<div title="Order {at}: {share:.0%}" style="flex:1;border-radius:1px;'
        f"height:{max(round(_HEIGHT_PX * share), 2)}px;"
        f'background:{PALETTE[0] if at == order else "#8a90a066"}"></div>'
        for at, share in enumerate(shares.tolist())
    )
    tunes = "on average" if set_name else "in built-in sets"
    st.html(
        f'<div class="trend" title="Notes in runs of {COPIED_RUN_NOTES} or more that the training '
        f'music has, at orders 0 to {len(shares) - 1}"><div style="font-size:13px">'
        f"Copied, {tunes}: <b>{shares[order]:.0%}</b></div>"
        f'<div style="display:flex;gap:2px;align-items:end;height:{_HEIGHT_PX}px;'
        f'border-bottom:1px solid #8a90a0">{bars}</div></div>'
    )
