"""The one player: a picture of the sound, with a playhead, above an ``<audio>`` element."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from PIL import Image

from musiclib.ui.components.component import new_event, show_component
from musiclib.ui.state.parameters import Number
from musiclib.ui.state.visitor import visitor

BACKGROUND = (14, 17, 23)


@dataclass(frozen=True)
class Mark:
    """A labelled stretch under the picture. Clicking it plays that stretch."""

    start_s: float
    end_s: float
    label: str
    colour: str = "#3b76e8"


@dataclass(frozen=True)
class Curve:
    """A line over the picture: evenly spaced values from 0 (bottom) to 1. NaN leaves a gap."""

    values: NDArray
    colour: str = "#ffffff"
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Picture:
    """RGB ``pixels`` (rows, columns, 3), and the times at which the columns start and end."""

    pixels: NDArray[np.uint8]
    edges_s: NDArray  # one more than there are columns
    description: str  # for those who cannot see it
    row_labels: Mapping[int, str] = field(default_factory=dict)  # row 0 is the top
    marks: Sequence[Mark] = ()
    curves: Sequence[Curve] = ()
    height_px: int = 260
    min_column_px: float = 0  # the picture scrolls rather than get narrower than this
    headings: Sequence[Mark] = ()  # like marks, but in a row of their own above those


def player(
    mp3: bytes | str,
    *,
    key: str,
    picture: Picture | None = None,
    only_s: Sequence[tuple[float, float]] | None = None,
    selected: Number[int | None] | None = None,
    autoplay: bool = False,
) -> None:
    """Play an MP3 file or its address, or only the (start, end) stretches in ``only_s``.

    A click on the picture, or an arrow key, seeks. It also sets ``selected``, if that is given, to
    the column's number, from 1.
    """
    event, time_true = new_event(f"{key}-picture"), visitor().time_true
    match event:
        case {"timeTrue": bool(is_on)}:
            time_true.set(is_on)
    if selected and picture:
        match event:
            case {"column": int(column)} if column >= 0:
                selected.set(column + 1)
        if selected.value and selected.value > picture.pixels.shape[1]:
            selected.value = None
    data = {
        "picture": _picture_data(picture) if picture else None,
        "only": only_s,
        "selectable": selected is not None,
        "selected": selected and selected.value,
        "timeTrue": time_true.value,
    }
    with st.container(key=f"player-{key}", gap="xsmall"):
        show_component("player", data, key=f"{key}-picture", uses=("playback",))
        st.audio(mp3, format="audio/mpeg", autoplay=autoplay)


def _picture_data(picture: Picture) -> dict:
    png = io.BytesIO()
    Image.fromarray(picture.pixels).save(png, "PNG", compress_level=3)
    edges = np.round(picture.edges_s, 3)
    return {
        "source": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        "rows": len(picture.pixels),
        "edges": edges.tolist(),
        "description": picture.description,
        "labels": [(int(row), text) for row, text in picture.row_labels.items()],
        "marks": [asdict(mark) for mark in picture.marks],
        "headings": [asdict(mark) for mark in picture.headings],
        "curves": [
            {"path": _svg_path(each.values), "colour": each.colour, "dashed": each.dashed}
            for each in picture.curves
        ],
        "height": picture.height_px,
        "minWidth": round(picture.min_column_px * picture.pixels.shape[1]),
    }


def _svg_path(values: NDArray) -> str:
    """The line through ``values``, in a box 1000 wide and 100 high."""
    steps, pen = [], "M"
    for index, value in enumerate(values.tolist()):
        if not np.isnan(value):
            steps.append(f"{pen}{1000 * (index + 0.5) / len(values):.2f} {98 - 96 * value:.1f}")
        pen = "M" if np.isnan(value) else "L"
    return "".join(steps)
