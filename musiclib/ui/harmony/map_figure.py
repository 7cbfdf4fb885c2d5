"""The map of slices, as a Plotly figure whose points carry their slice."""

import numpy as np
import plotly.graph_objects as go

from musiclib.harmony.chord_map import map_positions
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import TRIADS
from musiclib.harmony.names import FIFTHS, Chord, chord
from musiclib.score.model import Ints

# Round the colour wheel as the roots go round the circle of fifths.
ROOT_COLOURS = {int(root): f"hsl({30 * step},65%,55%)" for step, root in enumerate(FIFTHS)}

# Each family of qualities has a shape whichever way the map is coloured.
_FAMILIES = {
    "Major": ("circle", "#3b76e8"),
    "Minor": ("square", "#e07b1a"),
    "Seventh": ("diamond", "#1a9e77"),
    "Other chord": ("triangle-up", "#b55fc4"),
    "No chord": ("cross", "#8a8f98"),
}


def map_figure(embedding: Embedding, slices: Ints, chosen: int, *, by_root: bool) -> go.Figure:
    """The slices, with the triads named, the major ones joined by fifths, and ``chosen`` ringed."""
    x, y = map_positions(embedding, slices).T
    points, is_triad = x + 1j * y, np.isin(slices, TRIADS)
    chords = [chord(each) for each in slices.tolist()]
    families = np.array([_family(each) for each in chords])
    ring_x, ring_y = map_positions(embedding, TRIADS[[*range(12), 0]]).T
    guide = {"hoverinfo": "skip", "showlegend": False}
    line = {"color": "rgba(128,128,128,0.35)", "width": 1}
    traces = [go.Scatter(x=ring_x, y=ring_y, mode="lines", line=line, **guide)]
    for family, (symbol, colour) in _FAMILIES.items():
        members = np.flatnonzero(families == family)
        named = family in ("Major", "Minor")
        opacity = 1 if named else 0.55
        colours = [ROOT_COLOURS[chords[each].root] for each in members] if by_root else colour
        traces.append(
            go.Scatter(
                x=x[members],
                y=y[members],
                name=family,
                mode="markers+text" if named else "markers",
                text=[chords[each].name for each in members],
                textposition=_label_sides(points[members], points[is_triad]) if named else None,
                textfont={"size": 15 if family == "Major" else 12},
                customdata=slices[members].tolist(),
                hovertext=[_description(int(slices[each])) for each in members],
                hoverinfo="text",
                marker={
                    "symbol": symbol,
                    "color": colours,
                    "size": 14 if named else 7,
                    "opacity": opacity,
                },
                showlegend=False,
            )
        )
        if len(members):
            swatch = {"symbol": symbol, "color": "gray" if by_root else colour, "size": 9}
            traces.append(
                go.Scatter(x=[None], y=[None], name=family, mode="markers", marker=swatch)
            )
    halo = {"symbol": "circle-open", "size": 26, "color": "gray", "line_width": 2}
    here = slices == chosen
    traces.append(go.Scatter(x=x[here], y=y[here], mode="markers", marker=halo, **guide))
    axis = {"visible": False, "fixedrange": True}
    layout = {
        "height": 450,
        "xaxis": axis,
        "yaxis": axis | {"scaleanchor": "x"},
        "legend": {
            "orientation": "h",
            "y": 0,
            "itemclick": False,
            "itemdoubleclick": False,
        },
    }
    return go.Figure(traces, layout)


def _family(named: Chord) -> str:
    if named.quality in ("major", "minor"):
        return named.quality.capitalize()
    if named.quality.endswith("seventh"):
        return "Seventh"
    return "No chord" if named.name.startswith("(") else "Other chord"


def _description(slice_: int) -> str:
    named = chord(slice_)
    return f"<b>{named.name}</b><br>{named.notes}"


def _label_sides(points: np.ndarray, labelled: np.ndarray) -> list[str]:
    """For each point, a complex number, the side that faces away from other labelled points."""
    sides = ("middle right", "top center", "middle left", "bottom center")
    away = points[:, None] - labelled
    push = (away / (abs(away) ** 4 + 1e-12)).sum(axis=1)
    return [sides[round(angle / (np.pi / 2)) % 4] for angle in np.angle(push)]
