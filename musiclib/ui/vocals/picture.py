"""A recording's result on the page: its verdict, its timeline, and its two clusters."""

import math

import numpy as np
import streamlit as st

from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.components.player import BACKGROUND, Curve, Mark, Picture
from musiclib.vocals.clusters import window_map
from musiclib.vocals.detect import Analysis
from musiclib.vocals.features import STEPS_PER_S, each_second
from musiclib.vocals.timeline import LABELS, Timeline, clock

_COLOURS = {"vocal": PALETTE[1], "instrumental": PALETTE[0]}
_SYMBOLS = {"vocal": "circle", "instrumental": "x"}
_MOST_COLUMNS = 1200
_CURVE_ROWS, _WAVE_ROWS = 130, 90
_TOP_ROW, _BOTTOM_ROW = 8, _CURVE_ROWS - 12
_RULE, _PATH_FILL = (58, 63, 75), (74, 56, 18)


def show_verdict(timeline: Timeline) -> None:
    """The verdict in plain words, with the score and the first vocal beside it."""
    if timeline.instrumentalness is None:
        st.info("This recording is silent, so it has no score and no verdict.")
        return
    first_s, longest = timeline.first_vocal_s, timeline.longest_section("break")
    facts = {
        "Instrumentalness": f"{timeline.percent}%",
        "First vocal": "none" if first_s is None else clock(first_s),
        "Longest break": (
            f"{longest.duration_s:.0f} s from {clock(longest.start_s)}" if longest else "none"
        ),
    }
    if first_s is None:
        verdict = "Instrumental: no voice is heard"
    else:
        heard = f"a voice is heard {'only ' * bool(timeline.instrumental)}{100 - timeline.percent}%"
        verdict = f"{timeline.verdict.capitalize()}: {heard} of the time"
    with st.container(horizontal=True, vertical_alignment="bottom", key="verdict"):
        st.subheader(verdict, anchor=False, width="content")
        st.markdown(" · ".join(f"{name}: **{fact}**" for name, fact in facts.items()))


def vocal_steps(timeline: Timeline, steps: int) -> np.ndarray:
    """For each step, 1 if it is vocal, 0 if instrumental, and NaN if silent."""
    path = np.full(steps, np.nan)
    for each in timeline.segments:
        start, stop = round(each.start_s * STEPS_PER_S), math.ceil(each.end_s * STEPS_PER_S - 1e-6)
        path[start:stop] = each.label == "vocal"
    return path


def thinned(values: np.ndarray) -> np.ndarray:
    """No more values than a screen has room for."""
    count = min(len(values), _MOST_COLUMNS)
    return values[((np.arange(count) + 0.5) * len(values) / count).astype(int)]


def timeline_picture(analysis: Analysis, timeline: Timeline) -> Picture:
    """The curve of probability over the path, then the waveform, the sections and the segments."""
    path = thinned(vocal_steps(timeline, len(analysis.rms)))
    pixels = np.full((_CURVE_ROWS + _WAVE_ROWS, len(path), 3), BACKGROUND, np.uint8)
    pixels[_TOP_ROW:_BOTTOM_ROW, path == 1] = _PATH_FILL
    pixels[[_TOP_ROW, (_TOP_ROW + _BOTTOM_ROW) // 2, _BOTTOM_ROW]] = _RULE
    heights = thinned(analysis.rms) / max(analysis.rms.max(), 1e-4)
    inside = np.abs(np.linspace(-1, 1, _WAVE_ROWS))[:, None] <= heights + 1 / _WAVE_ROWS
    for state, label in zip((1, 0), LABELS, strict=True):
        pixels[_CURVE_ROWS:][inside & (path == state)] = list(bytes.fromhex(_COLOURS[label][1:]))
    rows = _BOTTOM_ROW - thinned(analysis.likelihood) * (_BOTTOM_ROW - _TOP_ROW)
    curve = (0.98 - (rows + 0.5) / len(pixels)) / 0.96  # The player keeps 2% clear at each end.
    return Picture(
        pixels,
        np.linspace(0, timeline.duration_s, len(path) + 1),
        f"Timeline of {clock(timeline.duration_s)}: {timeline}.",
        {_TOP_ROW: "100%", _BOTTOM_ROW: "0%", _CURVE_ROWS + _WAVE_ROWS // 2: "sound"},
        [Mark(s.start_s, s.end_s, s.label, _COLOURS[s.label]) for s in timeline.segments],
        [Curve(curve)],
        height_px=170,
        headings=[
            Mark(
                s.start_s,
                s.end_s,
                s.role.capitalize(),
                _COLOURS.get(s.role, _COLOURS["instrumental"]),
            )
            for s in timeline.sections
        ],
    )


def clusters_chart(analysis: Analysis, timeline: Timeline) -> None:
    """The article's picture: a point for each second that is not silent."""
    from plotly.graph_objects import Figure

    points = window_map(analysis)
    states = each_second(vocal_steps(timeline, len(analysis.rms)))
    figure = Figure()
    for state, label in zip((1, 0), LABELS, strict=True):
        seconds = np.flatnonzero(states == state)
        figure.add_scatter(
            x=points[seconds, 0],
            y=points[seconds, 1],
            name=label,
            mode="markers",
            marker={"color": _COLOURS[label], "symbol": _SYMBOLS[label], "size": 9, "opacity": 0.8},
            text=list(map(clock, seconds.tolist())),
            hoverinfo="text+name",
        )
    figure.update_xaxes(title="First principal component", showticklabels=False, zeroline=False)
    figure.update_yaxes(
        title="Second component", showticklabels=False, zeroline=False, showgrid=False
    )
    st.markdown(
        f"Before it decides, the detector sums up each second in {analysis.embeddings.shape[1]:,} "
        "numbers, its *embedding*. Here they are flattened to the two directions in which they "
        "differ most. The segments play no part in placing the points, yet the two kinds tend to "
        "gather apart; points between the clusters are the doubtful ones."
    )
    chart(figure.update_layout(height=380), key="clusters")
