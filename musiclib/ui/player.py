"""The one player: a picture of the sound, with a playhead, above an ``<audio>`` element."""

import base64
import io
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from PIL import Image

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


def player(
    mp3: bytes,
    *,
    key: str,
    picture: Picture | None = None,
    only_s: Sequence[tuple[float, float]] | None = None,
    selectable: bool = False,
    autoplay: bool = False,
) -> int | None:
    """Play a sound, or only the (start, end) stretches in ``only_s``.

    A click on the picture, or an arrow key, seeks. If ``selectable`` it also reruns the page, and
    the chosen column is returned until the picture changes.
    """
    shown = _picture_data(picture) if picture else None
    with st.container(key=f"player-{key}", gap="xsmall"):
        state = st.components.v2.component("musiclib_player", **_assets())(
            key=f"{key}-picture",
            # Given anything but bytes, Streamlit imports pandas to look for tables in it.
            data=json.dumps({"picture": shown, "only": only_s, "selectable": selectable}).encode(),
            on_selected_change=lambda: None,
        )
        st.audio(mp3, format="audio/mpeg", autoplay=autoplay)
    match state.get("selected"):
        case {"picture": chosen_in, "column": int(column)} if picture and shown:
            if chosen_in == shown["id"] and 0 <= column < picture.pixels.shape[1]:
                return column
    return None


@cache
def _assets() -> dict:
    here = Path(__file__)
    return {kind: here.with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def _picture_data(picture: Picture) -> dict:
    png = io.BytesIO()
    Image.fromarray(picture.pixels).save(png, "PNG", compress_level=3)
    edges = np.round(picture.edges_s, 3)
    return {
        # Recolouring a picture keeps its chosen column; moving a note does not.
        "id": zlib.crc32(edges.tobytes() + (picture.pixels.max(axis=2) > 64).tobytes()),
        "source": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        "rows": len(picture.pixels),
        "edges": edges.tolist(),
        "description": picture.description,
        "labels": [(int(row), text) for row, text in picture.row_labels.items()],
        "marks": [asdict(mark) for mark in picture.marks],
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
