"""The Vocals page: where a recording is sung, and where it is not."""

import streamlit as st

from musiclib.ui.page import intro
from musiclib.ui.player import player
from musiclib.ui.vocals.detectors import DETECTOR_NAMES, compare_detectors, run_yamnet
from musiclib.ui.vocals.picture import clusters_chart, timeline_picture
from musiclib.ui.vocals.recordings import EXAMPLE, choose_recording, recordings, sung_in_example
from musiclib.ui.vocals.tables import correction_table, label_downloads, songs_table
from musiclib.vocals.timeline import INSTRUMENTAL_FROM, LABELS, clock

intro(
    "Vocal or instrumental?",
    "A small neural network listens to a recording and marks where a voice is heard. The white "
    "curve is how sure it is, and the segments are what it decides. Click a segment to hear it.",
)
recording = choose_recording()

summary, sound = st.container(), st.container()  # Apart, so that a notice never stops the sound.
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    only = st.segmented_control(
        "Play", ["all", *LABELS], default="all", required=True, format_func=str.capitalize
    )
    detector = st.segmented_control(
        "Detector",
        list(DETECTOR_NAMES),
        default="network",
        required=True,
        format_func=DETECTOR_NAMES.__getitem__,
        key="detector",
        bind="query-params",
        help="YAMNet is the article's. It is downloaded from Google (4 MB) when first picked.",
    )
    smoothing = st.select_slider(
        "Smoothing",
        [0, 0.5, 1, 2, 3, 5, 10],
        1,
        key="smoothing",
        bind="query-params",
        help="What a change of label costs the Viterbi path, as a multiple of the fitted cost. "
        "At 0 the path follows the raw curve.",
        width=220,
    )
    files = st.container(horizontal=True, gap="xsmall", width="content")

with summary:
    if detector == "yamnet" and not run_yamnet(recording, key="timeline"):
        st.caption("This is our network's result instead.")
        detector = "network"
    analysis, timeline = recording.analyses[detector], recording.timeline(detector, smoothing)
    if timeline.instrumentalness is None:
        st.info("This recording is silent, so it has no score and no verdict.")
    else:
        first_s, longest = timeline.first_vocal_s, timeline.longest_break
        first = "none" if first_s is None else clock(first_s)
        pause = f"{longest.duration_s:.1f} s from {clock(longest.start_s)}" if longest else "none"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader(
                f"Verdict: {timeline.verdict} · {timeline.percent}% instrumental",
                anchor=False,
                width="content",
            )
            st.markdown(f"First vocal: **{first}** · Longest instrumental break: **{pause}**")

with sound:
    if recording.mp3 is None:
        st.info("To save memory, this sound made way for newer ones. Upload it again to hear it.")
    else:
        chosen = [(each.start_s, each.end_s) for each in timeline.segments if each.label == only]
        player(
            recording.mp3,
            key="vocals",
            picture=timeline_picture(analysis, timeline),
            only_s=None if only == "all" else chosen,
        )

if recording.name == EXAMPLE:
    st.caption(
        f"The synthetic voice, which the network never trained on, sings {sung_in_example()}."
    )
st.caption(
    "The shading behind the raw curve is the Viterbi path: the likeliest run of labels when every "
    "change has a cost. The score is the instrumental share of the time that is not silent, and "
    f"from {INSTRUMENTAL_FROM:.0%} the verdict is instrumental. As in the article, any voice "
    "counts as vocal, even wordless singing."
)
if len(songs := list(recordings().values())[1:]) > 1:
    songs_table(songs, smoothing)

if timeline.segments:
    with files:
        label_downloads(recording, timeline)
    with st.expander("Correct the segments", key="correct", on_change="rerun") as fold:
        if fold.open:
            correction_table(recording, timeline)
    with st.expander("Compare the two detectors", key="compare", on_change="rerun") as fold:
        if fold.open and run_yamnet(recording, key="comparison"):
            compare_detectors(recording, smoothing)
    with st.expander("See the two clusters", key="map", on_change="rerun") as fold:
        if fold.open:
            clusters_chart(analysis, timeline)
