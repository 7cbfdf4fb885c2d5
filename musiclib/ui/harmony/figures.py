"""The Harmony page's Plotly figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from musiclib.harmony.chord_map import map_positions
from musiclib.harmony.comparison import ARROW, Difference
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.chords import FAR, NEAR, NUMERALS, numeral_names
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.names import TRIADS, Chord, chord
from musiclib.harmony.numerals import printed
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Key, Mode
from musiclib.ui.charts import PALETTE
from musiclib.ui.page import on_phone

MAP_SHAPES = "● major, ■ minor, ◆ seventh, ▲ other"

# Series differ in shape as well as colour.
_STYLES = (
    (PALETTE[0], "circle", "solid"),
    (PALETTE[1], "diamond", "dash"),
    (PALETTE[-1], "x", "dot"),
    (PALETTE[2], "square", "dashdot"),
    (PALETTE[3], "triangle-up", "longdash"),
)
_NO_MARGIN = {"l": 0, "r": 0, "t": 0, "b": 0}


def _figure(traces: list[dict], layout: dict) -> go.Figure:
    """Plotly's validation takes most of a rerun, so it is left to the tests."""
    return go.Figure(traces, layout, _validate=False)


def map_figure(
    embedding: Embedding, slices: Ints, chosen: int = 0, *, height: int = 440
) -> go.Figure:
    """The slices, with the triads named, the major ones joined by fifths, and ``chosen`` ringed.

    Each point carries its slice, and has its root's place on the circle of fifths as its hue.
    """
    x, y = map_positions(embedding, slices).round(4).T
    is_triad = np.isin(slices, TRIADS)

    def points(among: np.ndarray, size: int, opacity: float) -> dict:
        chords = [chord(each) for each in slices[among].tolist()]
        return {
            "x": x[among].tolist(),
            "y": y[among].tolist(),
            "mode": "markers",
            "text": [each.name for each in chords],
            "customdata": slices[among].tolist(),
            "hovertext": [f"<b>{each.name}</b><br>{each.notes}" for each in chords],
            "hoverinfo": "text",
            "marker": {
                "symbol": list(map(_shape, chords)),
                "color": [f"hsl({30 * (7 * each.root % 12)},65%,55%)" for each in chords],
                "size": size,
                "opacity": opacity,
            },
        }

    ring_x, ring_y = map_positions(embedding, TRIADS[[*range(12), 0]]).T.tolist()
    ring = {"x": ring_x, "y": ring_y, "mode": "lines", "line": {"color": "#8886", "width": 1}}
    names = {
        "mode": "markers+text",
        "textposition": _label_sides(x[is_triad] + 1j * y[is_triad]),
        "textfont": {"size": 14},
        "cliponaxis": False,
    }
    halo = {
        "x": x[slices == chosen].tolist(),
        "y": y[slices == chosen].tolist(),
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 26, "color": "gray", "line": {"width": 2}},
    }
    guide = {"hoverinfo": "skip"}
    traces = [ring | guide, points(~is_triad, 7, 0.55), points(is_triad, 14, 1) | names]
    axis = {"visible": False, "fixedrange": True}
    layout = {
        "height": min(height, 340) if on_phone() else height,
        "margin": _NO_MARGIN | {"l": 16, "r": 16},
        "showlegend": False,
        "xaxis": axis,
        "yaxis": axis | {"scaleanchor": "x"},
    }
    return _figure([*traces, halo | guide], layout)


def _shape(named: Chord) -> str:
    if named.quality.endswith("seventh"):
        return "diamond"
    return {"major": "circle", "minor": "square"}.get(named.quality, "triangle-up")


def _label_sides(points: np.ndarray) -> list[str]:
    """For each point, a complex number, the side that faces away from the others."""
    sides = ("middle right", "top center", "middle left", "bottom center")
    away = points[:, None] - points
    push = (away / (abs(away) ** 4 + 1e-12)).sum(axis=1)
    return [sides[round(angle / (np.pi / 2)) % 4] for angle in np.angle(push)]


def chord_figure(runs: Sequence[Experiments], key: Key) -> go.Figure:
    """Each triad's distance from the tonic, nearest first.

    The subject has bars and the first control dots. The other controls wait in the legend.
    """
    mode, names = key.mode, numeral_names(key)
    distances = [run.chords[mode].distances[key.tonic] for run in runs]
    order = _nearest_first(distances[0], mode)
    numerals = [NUMERALS[index] for index in order]
    roles = dict.fromkeys(NEAR[mode], "near") | dict.fromkeys(FAR[mode], "far")
    bars = {"color": PALETTE[0], "opacity": [1 if each in roles else 0.4 for each in numerals]}
    traces = [
        {
            "x": numerals,
            "y": each[order].tolist(),
            "name": run.label,
            "customdata": [names[index] for index in order],
            "hovertemplate": "%{x} is %{customdata}: %{y:.2f}",
            "visible": index < 2 or "legendonly",
        }
        | (_series(index, "markers") if index else {"type": "bar", "marker": bars})
        for index, (run, each) in enumerate(zip(runs, distances, strict=True))
    ]
    gap = " " if on_phone() else "<br>"
    ticks = [f"<b>{each}</b>{gap}{roles[each]}" if each in roles else each for each in numerals]
    layout = {
        "xaxis": {"type": "category", "tickvals": numerals, "ticktext": ticks},
        "yaxis": _titled("Cosine distance from the tonic"),
    }
    return _figure(traces, layout | _with_legend(370))


def matrices_figure(matrices: Mapping[str, Floats], names: list[str], unit: str = "") -> go.Figure:
    """Three key-by-key matrices under their titles, each on its own scale and with no diagonal.

    They stand in a row, or on a phone with the first above the other two.
    """
    in_row = [([left, left + 0.3], [0, 1]) for left in (0, 0.35, 0.7)]
    stacked = [([0, 1], [0.42, 1]), ([0, 0.49], [0, 0.3]), ([0.51, 1], [0, 0.3])]
    traces, titles = [], []
    layout: dict = {"height": 560 if on_phone() else 360, "margin": _NO_MARGIN | {"t": 28}}
    for number, (title, values) in enumerate(matrices.items(), 1):
        x, y = (f"{letter}{number}".removesuffix("1") for letter in "xy")
        traces.append(
            {
                "type": "heatmap",
                "z": np.where(np.eye(len(names), dtype=bool), np.nan, values.round(5)).tolist(),
                "x": names,
                "y": names,
                "xaxis": x,
                "yaxis": y,
                "colorscale": "Cividis",
                "showscale": False,
                "hoverongaps": False,
                "hovertemplate": f"%{{y}} and %{{x}}: %{{z:.3g}}{unit}<extra></extra>",
            }
        )
        across, down = (stacked if on_phone() else in_row)[number - 1]
        axis = {"dtick": 1, "constrain": "domain", "showgrid": False, "tickfont": {"size": 11}}
        axis["showticklabels"] = number == 1 or not on_phone()
        layout[f"xaxis{x[1:]}"] = axis | {"domain": across, "anchor": y}
        rows = {"domain": down, "anchor": x, "autorange": "reversed", "scaleanchor": x}
        layout[f"yaxis{y[1:]}"] = axis | rows
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1}
        titles.append(place | {"text": title, "yanchor": "bottom", "showarrow": False})
    return _figure(traces, layout | {"annotations": titles})


def in_key_figure(shares: dict[str, list[float]], original: float) -> go.Figure:
    """The share in key against 1, 2, 3... neighbours considered, for each label."""
    lines = [
        {"x0": 1, "y": values, "name": label} | _series(index, "lines")
        for index, (label, values) in enumerate(shares.items())
    ]
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": original, "y1": original}
    label = {"text": "The original piece", "textposition": "start", "yanchor": "bottom"}
    layout = {
        "shapes": [across | {"line": {"color": "gray", "width": 1}, "label": label}],
        "xaxis": _titled("Neighbours considered"),
        "yaxis": _titled("Pitch classes in key") | {"tickformat": ".0%"},
    }
    return _figure(lines, layout | _with_legend(320))


def differences_figure(found: Sequence[Difference], names: list[str], kind: str) -> go.Figure:
    """Each set's share of the chords or progressions that tell the two apart."""
    shares = [each.first_share for each in found], [each.second_share for each in found]
    bars = [
        {
            "type": "bar",
            "x": values,
            "y": [ARROW.join(map(printed, each.name.split(ARROW))) for each in found],
            "name": name,
            "orientation": "h",
            "marker": {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            "hovertemplate": "%{y}: %{x:.1%}",
        }
        for values, name, colour, pattern in zip(shares, names, PALETTE, ("", "/"), strict=False)
    ]
    layout = {
        "height": 100 + 26 * len(found),
        "xaxis": _titled(f"Share of all {kind.lower()}") | {"tickformat": "~%", "showgrid": True},
        "yaxis": {"type": "category", "autorange": "reversed", "dtick": 1},
    }
    return _figure(bars, layout)


def distances_figure(distances: Floats, names: list[str], mode: Mode) -> go.Figure:
    """Each set's distances from the tonic to the triads, in the first set's order."""
    order = _nearest_first(distances[0], mode)
    lines = [
        {"x": [NUMERALS[each] for each in order], "y": values[order].tolist(), "name": name}
        | _series(index, "lines+markers")
        for index, (values, name) in enumerate(zip(distances, names, strict=True))
    ]
    axes = {"xaxis": {"type": "category", "dtick": 1}, "yaxis": _titled("Cosine distance")}
    return _figure(lines, axes | {"height": 300})


def _nearest_first(distances: Floats, mode: Mode) -> list[int]:
    """Indices into ``NUMERALS``, without the tonic's."""
    home = NUMERALS.index("I" if mode == "major" else "i")
    return [index for index in np.argsort(distances).tolist() if index != home]


def _series(index: int, mode: str) -> dict:
    colour, symbol, dash = _STYLES[index]
    return {
        "mode": mode,
        "line": {"color": colour, "dash": dash, "width": 1.5 if index else 3},
        "marker": {"color": colour, "symbol": symbol, "size": 9},
    }


def _titled(text: str) -> dict:
    return {"title": {"text": text}}


def _with_legend(height: int) -> dict:
    """A long legend stands above its chart, but on a phone it takes five lines and goes below."""
    below = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
    return {"height": height + 90, "legend": below} if on_phone() else {"height": height}
