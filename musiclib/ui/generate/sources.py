"""A tune's player, coloured by the training pieces that its runs of notes are found in."""

import numpy as np
import streamlit as st
from PIL import ImageColor

from musiclib.generation.copying import COPIED_RUN_NOTES, separate_runs
from musiclib.generation.tune import Tune
from musiclib.models.line import to_ticks
from musiclib.ui.components.player import Mark
from musiclib.ui.music import score_player
from musiclib.ui.page import plain
from musiclib.ui.state.parameters import Number

_SHORTEST_COLOURED = 7
_UNCOPIED = "#82b9ff"
_OPENING = "#c8ccd4"
_PIECE_COLOURS = ("#e69f00", "#2fc79b", "#e58fc0", "#d9d04a", "#b49af5")


def show_tune(
    tune: Tune, *, key: str, instrument: str, selected: Number[int | None] | None = None
) -> None:
    """Play a tune, and say what it copies."""
    top_line, polyphonic = tune.melody, tune.polyphonic
    spans = []  # (start, end) in quarters, label, colour
    pieces: dict[int, int] = {}
    for run in separate_runs(tune.runs, shortest=_SHORTEST_COLOURED):
        colour = _PIECE_COLOURS[pieces.setdefault(run.piece, len(pieces)) % len(_PIECE_COLOURS)]
        start, end = top_line.onset_quarters[run.first], top_line.end_quarters[run.stop - 1]
        spans.append((start, end, tune.repertoire.title(run.piece), colour))
    if new_from := tune.opening_quarters:
        spans = [(max(a, new_from), b, label, c) for a, b, label, c in spans if b > new_from]
        spans.insert(0, (0.0, new_from, "Your opening", _OPENING))

    colours = np.tile(ImageColor.getrgb(_UNCOPIED), (len(tune.line), 1))
    marks = []
    for start, end, label, colour in spans:
        first, stop = tune.line.onset.searchsorted(to_ticks([start, end]))
        colours[first:stop] = ImageColor.getrgb(colour)
        start_s, end_s = tune.score.seconds([start, end]).tolist()
        marks.append(Mark(start_s, end_s, label, colour))
    score_player(
        tune.score,
        key=key,
        polyphonic=polyphonic,
        instrument=instrument,
        column_colours=None if polyphonic else colours,
        marks=marks,
        selected=selected,
    )
    st.caption(_copy_report(tune, has_labels=bool(pieces)))


def _copy_report(tune: Tune, *, has_labels: bool) -> str:
    report = f"{tune.score.key}, {tune.score.meter}. "
    if tune.polyphonic:
        report += "Blue notes are struck and green ones held. Runs are those of the top line. "
    if not (run := tune.longest_run):
        return report + "No two notes in a row are copied."
    title = plain(tune.repertoire.title(run.piece).rstrip("."))
    report += (
        f"Longest copied run: **{len(run)} notes**, from {title}. "
        f"Copied in runs of {COPIED_RUN_NOTES} or more: **{tune.copied_share:.0%}**."
    )
    labels = f" Labels show where runs of {_SHORTEST_COLOURED} or more are found."
    return report + labels * has_labels
