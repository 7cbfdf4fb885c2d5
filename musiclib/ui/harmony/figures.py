"""Plotly figures for the experiments. Each sets an embedding beside the controls."""

import textwrap
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from musiclib.harmony.experiments.chords import FAR, NEAR, NUMERALS, numeral_names
from musiclib.harmony.experiments.suite import Experiments
from musiclib.score.theory import Key
from musiclib.ui.charts import PALETTE
from musiclib.ui.page import on_phone

# The subject and then each control differ in shape as well as colour.
_STYLES = (
    (PALETTE[0], "circle", "solid"),
    (PALETTE[1], "diamond", "dash"),
    (PALETTE[-1], "x", "dot"),
    (PALETTE[2], "square", "dashdot"),
    (PALETTE[3], "triangle-up", "longdash"),
)
_METHOD_STYLES = ((PALETTE[5], "/"), (PALETTE[4], "."), (PALETTE[0], ""))


def chord_figure(runs: Sequence[Experiments], key: Key) -> go.Figure:
    """Each triad's distance from the tonic, nearest first.

    The subject has bars and the first control dots. The other controls wait in the legend.
    """
    mode, names = key.mode, numeral_names(key)
    distances = [run.chords[mode].distances[key.tonic] for run in runs]
    home = NUMERALS.index("I" if mode == "major" else "i")
    order = [index for index in np.argsort(distances[0]) if index != home]
    numerals = [NUMERALS[index] for index in order]
    common = {
        "x": numerals,
        "customdata": [names[index] for index in order],
        "hovertemplate": "%{x} is %{customdata}: %{y:.2f}",
    }
    roles = dict.fromkeys(NEAR[mode], "near") | dict.fromkeys(FAR[mode], "far")
    bars = go.Bar(
        y=distances[0][order],
        name=runs[0].label,
        marker={"color": PALETTE[0], "opacity": [1 if n in roles else 0.4 for n in numerals]},
        **common,
    )
    dots = [
        go.Scatter(
            y=each[order],
            name=run.label,
            mode="markers",
            marker=_marker(index),
            visible=index == 1 or "legendonly",
            **common,
        )
        for index, (run, each) in enumerate(zip(runs, distances, strict=True))
        if index
    ]
    gap = " " if on_phone() else "<br>"
    ticks = [f"<b>{each}</b>{gap}{roles[each]}" if each in roles else each for each in numerals]
    title = "Triads, and the six that theory calls near or far"
    axes = {
        "xaxis": {"type": "category", "tickvals": numerals, "ticktext": ticks, "title": title},
        "yaxis": {"title": "Cosine distance from the tonic"},
    }
    return go.Figure([bars, *dots], {"height": 460 if on_phone() else 380, **axes})


def matrix_figure(values: np.ndarray, names: list[str], *, title: str, unit: str) -> go.Figure:
    """A key-by-key matrix on a scale of its own. The diagonal, which is 0, is left blank."""
    heatmap = go.Heatmap(
        z=np.where(np.eye(len(names), dtype=bool), np.nan, values),
        x=names,
        y=names,
        colorscale="Cividis",
        colorbar={"thickness": 10, "exponentformat": "none"},
        hoverongaps=False,
        hovertemplate=f"%{{y}} and %{{x}}: %{{z:.3g}}{unit}<extra></extra>",
    )
    axis = {"tickmode": "linear", "constrain": "domain", "showgrid": False, "tickfont_size": 11}
    layout = {
        "title": {"text": title, "font_size": 14},
        "height": 330,
        "xaxis": axis,
        "yaxis": axis | {"autorange": "reversed", "scaleanchor": "x"},
    }
    return go.Figure(heatmap, layout)


def analogy_figure(runs: Sequence[Experiments]) -> go.Figure:
    """The share of analogies that each method solves, for each embedding."""
    methods = {
        "Adding": [run.analogies.by_adding for run in runs],
        "Adding, triads only": [run.analogies.by_adding_among_triads for run in runs],
        "Rotating": [run.analogies.by_rotating for run in runs],
    }
    bars = [
        go.Bar(
            x=shares,
            y=["<br>".join(textwrap.wrap(run.label, 14)) for run in runs],
            orientation="h",
            name=method,
            marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            texttemplate="%{x:.0%}",
            textposition="outside",
            constraintext="none",
        )
        for (method, shares), (colour, pattern) in zip(methods.items(), _METHOD_STYLES, strict=True)
    ]
    solved = {"title": "Analogies solved", "tickformat": ".0%", "range": [0, 1.18]}
    return go.Figure(bars, {"height": 380, "xaxis": solved, "yaxis": {"autorange": "reversed"}})


def in_key_figure(shares: dict[str, list[float]], original: float, chosen: int) -> go.Figure:
    """The share in key against 1, 2, 3... neighbours considered, for each label."""
    lines = [
        go.Scatter(
            x=list(range(1, len(values) + 1)),
            y=values,
            name=label,
            mode="lines+markers",
            line=_line(index),
            marker=_marker(index) | {"size": [11 * (n == chosen - 1) for n in range(len(values))]},
        )
        for index, (label, values) in enumerate(shares.items())
    ]
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": original, "y1": original}
    label = {"text": "The original piece", "textposition": "start", "yanchor": "bottom"}
    layout = {
        "height": 380 if on_phone() else 320,
        "shapes": [
            {"type": "line", "line": {"color": "gray", "width": 1}, "label": label} | across
        ],
        "xaxis": {"title": "Neighbours considered"},
        "yaxis": {"title": "Pitch classes in key", "tickformat": ".0%"},
    }
    return go.Figure(lines, layout)


def _line(index: int) -> dict[str, object]:
    colour, _, dash = _STYLES[index % len(_STYLES)]
    return {"color": colour, "dash": dash, "width": 1.5 if index else 3}


def _marker(index: int) -> dict[str, object]:
    colour, symbol, _ = _STYLES[index % len(_STYLES)]
    style = {"color": colour, "symbol": symbol, "size": 9, "opacity": 1}
    return style | {"line": {"color": "white", "width": 0.7}}
