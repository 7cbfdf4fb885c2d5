"""The page's tables: segments to correct, and a row for each uploaded song."""

import re
from functools import partial

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.ui.page import plain
from musiclib.ui.vocals.recordings import Recording
from musiclib.vocals.labels import audacity_labels, csv_labels
from musiclib.vocals.timeline import LABELS, Segment, Timeline

_MOST_CORRECTIONS = 500


def label_downloads(recording: Recording, timeline: Timeline) -> None:
    """The timeline as files, named after the recording so that training can pair them."""
    stem = re.sub(r"[^\w (),.'&-]+", "", recording.name.rsplit(".", 1)[0]).strip(" .-") or "labels"
    for label, write, suffix, mime in (
        ("CSV", csv_labels, ".csv", "text/csv"),
        ("Audacity labels", audacity_labels, ".txt", "text/plain"),
    ):
        st.download_button(
            label,
            partial(write, timeline),
            stem + suffix,
            mime,
            on_click="ignore",
            icon=":material/download:",
        )


def correction_table(recording: Recording, timeline: Timeline) -> None:
    """The segments, to edit. Each edit becomes a correction, and the table is drawn afresh."""
    st.markdown(
        "Change a label, a start or an end, or add a row: the neighbours make room, and the score "
        "follows. Corrections outlast a change of detector or smoothing, go into the downloads, "
        "and can train the network further."
    )
    if refusal := st.session_state.pop("_edit-refusal", None):
        st.error(plain(refusal), icon=":material/error:")
    key = f"segments-{hash((recording, timeline))}-{st.session_state.get('_edits', 0)}"
    time_column = partial(
        st.column_config.NumberColumn, min_value=0.0, step=0.01, format="%.2f", required=True
    )
    st.data_editor(
        timeline.as_dict()["segments"],
        key=key,
        on_change=lambda: _apply(st.session_state[key], recording, timeline),
        num_rows="add",
        column_config={
            "start_s": time_column("Start (s)"),
            "end_s": time_column("End (s)"),
            "label": st.column_config.SelectboxColumn("Label", options=LABELS, required=True),
        },
        alt="The segments",
    )
    st.button(
        "Undo",
        icon=":material/undo:",
        disabled=not recording.corrections,
        on_click=recording.undo,
    )


def songs_table(songs: list[Recording], smoothing: float) -> None:
    """A sortable row for each song, by our network."""
    rows = []
    for song in songs:
        timeline = song.timeline("network", smoothing)
        facts = timeline.as_dict()
        rows.append(
            {
                # The table has its own CSV download, and an unseen joiner keeps a formula text.
                "Song": re.sub(r"^(?=\s*[=+@-])", "\u2060", song.name),
                "Verdict": timeline.verdict,
                "Instrumental": timeline.percent if timeline.segments else None,
                "Length (s)": round(timeline.duration_s),
                "First vocal (s)": timeline.first_vocal_s,
                "Longest break (s)": facts["longest_break_s"],
            }
        )
    share = st.column_config.ProgressColumn(min_value=0, max_value=100, format="%d%%")
    st.subheader("Your songs", anchor=False)
    st.caption("By our network, with your corrections. Click a heading to sort.")
    st.dataframe(rows, column_config={"Instrumental": share}, placeholder="–", alt="Your songs")


def _apply(changes: dict, recording: Recording, timeline: Timeline) -> None:
    st.session_state["_edits"] = st.session_state.get("_edits", 0) + 1
    try:
        if len(recording.corrections) >= _MOST_CORRECTIONS:
            raise MusiclibError(f"A recording takes at most {_MOST_CORRECTIONS} corrections.")
        edit = [_segment(row) for row in changes["added_rows"]]
        for index, cells in changes["edited_rows"].items():
            old = timeline.segments[int(index)]
            edit += old.replaced_by(_segment(vars(old) | cells))
        if any(segment.start_s >= timeline.duration_s for segment in edit):
            raise MusiclibError("A segment must start before the recording ends.")
    except MusiclibError as error:
        st.session_state["_edit-refusal"] = str(error)
    else:
        recording.corrections.append(tuple(edit))


def _segment(row: dict) -> Segment:
    start_s, end_s, label = cells = [row.get(name) for name in ("start_s", "end_s", "label")]
    if None in cells:
        raise MusiclibError("A segment needs a start, an end and a label.")
    return Segment(float(start_s), float(end_s), label)  # type: ignore[arg-type]
