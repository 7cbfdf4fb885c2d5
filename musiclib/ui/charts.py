"""One look for every Plotly chart."""

from functools import cache
from typing import TYPE_CHECKING

import streamlit as st

from musiclib.files import installed_folder

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Told apart with any colour vision, on light and dark: blue, orange, green, pink, sky, red, grey.
PALETTE = ("#3b76e8", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8f98")


def chart(figure: "Figure", *, key: str | None = None) -> None:
    """Draw a chart."""
    layout = figure.layout
    if layout.margin.t is None:
        layout.margin = {"l": 8, "r": 8, "b": 8, "t": 48 if layout.title.text else 24}
    if layout.legend.orientation is None:
        layout.legend.update(orientation="h", x=0, y=1, yanchor="bottom")
    if layout.dragmode is None:
        layout.dragmode = False  # a finger on a chart scrolls the page
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def preload_charts() -> None:
    """Have an idle browser load Plotly, which takes it half a second, for a chart a click away."""
    for script in _plotly_scripts():
        load = f"import(new URL('static/js/{script}', location))"
        st.container(key="unseen-plotly").html(
            f"<script>window.requestIdleCallback?.(() => {load})</script>",
            unsafe_allow_javascript=True,
        )


@cache
def _plotly_scripts() -> list[str]:
    folder = installed_folder("streamlit") / "static/static/js"
    return [each.name for each in folder.glob("PlotlyChart.*.js")]
