"""A tune's player, with its phrases and the training pieces that its long runs are found in."""

from html import escape

import numpy as np
import streamlit as st
from PIL import ImageColor

from musiclib.generation.copying import separate_runs
from musiclib.generation.planning.form import printed
from musiclib.generation.tune import Tune
from musiclib.models.line import to_ticks
from musiclib.ui.components.player import Mark
from musiclib.ui.music import score_player
from musiclib.ui.page import plain
from musiclib.ui.state.parameters import Number

_UNCOPIED = "#82b9ff"
_OPENING = "#c8ccd4"
_PIECE_COLOURS = ("#e69f00", "#2fc79b", "#e58fc0", "#d9d04a", "#b49af5")
_PHRASE_COLOURS = ("#3b76e8", "#7d8597", "#3aa6b9", "#5b54a8")
_HEIGHT_PX = 180  # so that the notation under it is on the first screen

_Span = tuple[float, float, str, str]  # start and end in quarters, label, colour


def show_tune(
    tune: Tune, *, key: str, instrument: str, selected: Number[int | None] | None = None
) -> None:
    """Play a tune, and say what it copies. Its phrases, or else its sources, lie under it."""
    if selected and selected.value:
        selected.value = min(selected.value, tune.columns)
    sources = _sources(tune)
    colours = np.tile(ImageColor.getrgb(_UNCOPIED), (len(tune.events), 1))
    for start, end, _, colour in sources:
        first, stop = tune.events.onset.searchsorted(to_ticks([start, end]))
        colours[first:stop] = ImageColor.getrgb(colour)
    phrases = [
        (each.start_quarters, each.end_quarters, printed(each.label), _phrase_colour(each.label))
        for each in tune.phrases
    ]
    score_player(
        tune.score,
        key=key,
        polyphonic=tune.polyphonic,
        instrument=instrument,
        column_colours=None if tune.polyphonic else colours,
        marks=[
            Mark(float(tune.score.seconds(start)), float(tune.score.seconds(end)), label, colour)
            for start, end, label, colour in phrases or sources
        ],
        selected=selected,
        height_px=None if tune.polyphonic else _HEIGHT_PX,
    )
    if phrases and sources and not tune.polyphonic:
        _show_legend(sources)
    st.caption(_report(tune))


def _phrase_colour(label: str) -> str:
    return _PHRASE_COLOURS[(ord(label[0]) - ord("A")) % len(_PHRASE_COLOURS)]


def _sources(tune: Tune) -> list[_Span]:
    """The user's opening, and the copied runs that are longer than chance would make them."""
    melody, new_from = tune.melody, tune.opening_quarters
    spans = [(0.0, new_from, "Your opening", _OPENING)] if new_from else []
    pieces: dict[int, int] = {}
    for run in separate_runs(tune.runs, shortest=tune.repertoire.melody_runs.chance_notes + 1):
        colour = _PIECE_COLOURS[pieces.setdefault(run.piece, len(pieces)) % len(_PIECE_COLOURS)]
        start, end = melody.onset_quarters[run.first], melody.end_quarters[run.stop - 1]
        if end > new_from:
            spans.append((max(start, new_from), end, tune.repertoire.title(run.piece), colour))
    return spans


def _show_legend(sources: list[_Span]) -> None:
    named = list(dict.fromkeys((label, colour) for *_, label, colour in sources))
    entries = (
        f'<span><span style="color:{colour}">■</span> {escape(label)}</span>'
        for label, colour in named[: len(_PIECE_COLOURS) + 1]
    )
    style = "display:flex;flex-wrap:wrap;gap:0 16px;font-size:14px"
    st.html(f'<div class="sources" style="{style}">Notes from {"".join(entries)}</div>')


def _report(tune: Tune) -> str:
    def title(piece: int) -> str:
        return plain(tune.repertoire.title(piece).rstrip("."))

    report = f"{tune.bars} bars of {tune.score.meter} in {tune.score.key}"
    if tune.phrases and tune.template is not None:
        report += f", shaped like {title(tune.template)}. "
    else:
        report += ". " if tune.phrases else ", with no planned form. "
    if tune.polyphonic:
        report += "Blue notes are struck and green ones held. "
    chance = tune.repertoire.melody_runs.chance_notes
    if not (run := tune.longest_run) or len(run) <= chance:
        return report + f"It copies no run longer than chance ({chance} notes)."
    return report + (
        f"Longest copied run: **{len(run)} notes**, from {title(run.piece)}. Chance gives {chance}."
    )
