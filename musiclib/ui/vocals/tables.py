"""The page's tables: segments to correct, and a row for each uploaded song."""

from collections.abc import Callable
from dataclasses import astuple
from typing import Any

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.files import safe_stem
from musiclib.ui.components.component import new_event, show_component
from musiclib.ui.page import plain
from musiclib.ui.state.recordings import Recording
from musiclib.ui.vocals.link import VocalsLink
from musiclib.vocals.detectors.registry import DEFAULT_DETECTOR
from musiclib.vocals.labels import labels_text
from musiclib.vocals.summary import summarize, summary_table
from musiclib.vocals.timeline import Segment, Timeline, clock, parse_time

_TABLE = "segments"
# Each heading's field of a summary, and how it is written.
_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "Song": ("file", str),
    "Verdict": ("verdict", str),
    "Confidence": ("confidence", "{:.2f}".format),
    "Instrumentalness": ("instrumentalness", lambda share: f"{int(round(100 * share, 4))}%"),
    "Length": ("duration_s", clock),
    "First vocal": ("first_vocal_s", clock),
    "Longest break": ("longest_inner_break_s", "{:.0f} s".format),
}


def label_downloads(recording: Recording, timeline: Timeline) -> None:
    """The timeline as files, named after the recording so that training can pair them."""
    stem = safe_stem(recording.name.rsplit(".", 1)[0], "labels")

    def button(label: str, suffix: str, *, sections: bool = False) -> None:
        text = labels_text(timeline, suffix, sections=sections, name=recording.name)
        name = stem + " sections" * (sections and suffix != ".cue") + suffix
        st.download_button(label, text, name, on_click="ignore", width="stretch")

    with st.popover("Download", icon=":material/download:"), st.container(gap="xsmall"):
        st.caption("The sections")
        button("Cue sheet", ".cue")
        button("Audacity sections", ".txt", sections=True)
        st.caption("The segments")
        button("Audacity labels", ".txt")
        button("CSV", ".csv")


def take_corrections(link: VocalsLink) -> None:
    """Turn what was typed in the table into corrections of the recording that it showed."""
    match new_event(_TABLE):
        case {"edits": list(edits)}:
            for edit in edits:
                _take(edit, link)


def correction_table(recording: Recording, timeline: Timeline, link: VocalsLink) -> None:
    """The segments, to edit."""
    st.markdown(
        "Change a label, a start or an end, or add a row: the neighbours make room, and the score "
        "follows. Corrections outlast a change of detector or smoothing, go into the downloads, "
        "and can train the network further."
    )
    rows = [
        {"segment": astuple(each), "texts": [_time(each.start_s), _time(each.end_s), each.label]}
        for each in timeline.segments
    ]
    data = {"recording": recording.id, "rows": rows, "answered": link.edits_answered}
    show_component("segments", data, key=_TABLE, uses=("downloads",))
    if link.edit_refusal:
        st.error(plain(link.edit_refusal), icon=":material/error:")
        link.edit_refusal = None
    st.button(
        "Undo",
        icon=":material/undo:",
        disabled=not recording.corrections,
        on_click=recording.undo,
    )


def songs_table(songs: list[Recording], smoothing: float) -> None:
    """A sortable row for each song, by the default detector, and the same as a file."""
    summaries = [
        summarize(s.name, s.analyses[DEFAULT_DETECTOR], s.timeline(DEFAULT_DETECTOR, smoothing))
        for s in songs
    ]
    rows = [
        [_cell(getattr(summary, name), style) for name, style in _COLUMNS.values()]
        for summary in summaries
    ]
    st.subheader("Your songs", anchor=False)
    st.caption(
        "By our network, with your corrections. Sort by confidence to see the doubtful ones first."
    )
    data = {"label": "Your songs", "headings": list(_COLUMNS), "rows": rows}
    show_component("table", data, key="songs-table")
    st.download_button(
        "This table",
        summary_table(summaries),
        "songs.csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _cell(value: Any, style: Callable[[Any], str]) -> tuple[object, str]:
    return value, "–" if value is None else style(value)


def _take(edit: object, link: VocalsLink) -> None:
    match edit:
        case {
            "number": int(number),
            "recording": str(recording_id),
            "old": None | [int() | float(), int() | float(), str()] as old,
            "texts": [str(start), str(end), "vocal" | "instrumental" as label],
        } if number > link.edits_answered:
            link.edits_answered = number
            try:
                was = Segment(*old) if old else None
                start_s, end_s = old[:2] if old else (None, None)
                new = Segment(_typed(start, start_s), _typed(end, end_s), label)
                if recording := link.recordings.by_id.get(recording_id):
                    recording.correct(was.replaced_by(new) if was else (new,))
            except MusiclibError as error:
                link.edit_refusal = str(error)


def _typed(text: str, before_s: float | None) -> float:
    """A cell's time. One that was left alone keeps the digits that it does not show."""
    return before_s if before_s is not None and text == _time(before_s) else parse_time(text)


def _time(time_s: float) -> str:
    """Such as ``1:02.5``."""
    minutes, seconds = divmod(round(time_s, 2), 60)
    return f"{minutes:.0f}:{seconds:05.2f}".removesuffix("0")
