"""A measured figure as a chart, with its method."""

import textwrap

import plotly.graph_objects as go
import streamlit as st

from musiclib.evidence import TITLES, Figure, results_file
from musiclib.ui.charts import PALETTE, chart, chart_text
from musiclib.ui.page import on_phone, plain
from musiclib.ui.state.parameters import Choice, Link
from musiclib.ui.state.visitor import Visitor

# Each kind of row has its own name, colour and pattern.
_KINDS = {
    "ours": ("Musiclib", PALETTE[0], ""),
    "peer": ("Another tool, run here", PALETTE[1], "/"),
    "published": ("Published", PALETTE[3], "x"),
    "control": ("Control", PALETTE[6], "."),
    "target": ("Target", PALETTE[2], "|"),
}


class EvidenceLink(Link):
    """The benchmark on show."""

    def __init__(self, _visitor: Visitor) -> None:
        measured = {name: title for name, title in TITLES.items() if results_file(name).exists()}
        self.topic = Choice("topic", measured)


def show_figure(figure: Figure, *, key: str) -> None:
    """One bar for each row, then how it was measured."""
    st.subheader(plain(figure.title), anchor=False)
    width = 22 if on_phone() else 60
    labels = [textwrap.wrap(chart_text(row.label), width) for row in figure.rows]
    drawing = go.Figure()
    for kind, (name, colour, pattern) in _KINDS.items():
        values = {i: row.value for i, row in enumerate(figure.rows) if row.kind == kind}
        if values:
            drawing.add_bar(
                x=list(values.values()),
                y=list(values),
                text=[f"{value:,.6g}" for value in values.values()],
                name=name,
                orientation="h",
                width=0.7,
                marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
                textposition="outside",
                hoverinfo="skip",
            )
    shown = [0, *(row.value for row in figure.rows)]
    drawing.update_xaxes(title=figure.unit, range=[1.3 * min(shown), 1.25 * max(shown) or 1])
    ticks = ["<br>".join(lines) for lines in labels]
    drawing.update_yaxes(tickvals=list(range(len(ticks))), ticktext=ticks, autorange="reversed")
    row_px = 12 + 15 * max(map(len, labels))
    chart(drawing.update_layout(height=120 + row_px * len(labels), barmode="overlay"), key=key)
    st.markdown(f"**Method.** {_prose(figure.method)}")
    if figure.caveat:
        st.markdown(f"**Read with care.** {_prose(figure.caveat)}")


def _prose(text: str) -> str:
    return text.replace("$", r"\$").replace("~", r"\~")
