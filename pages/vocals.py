"""The Vocals page: where a recording is sung, and where it is not."""

import streamlit as st

from musiclib.ui import widgets
from musiclib.ui.components.player import player
from musiclib.ui.page import open_page, say_private
from musiclib.ui.state.recordings import EXAMPLE
from musiclib.ui.vocals.detectors import compare_detectors, has_analysis
from musiclib.ui.vocals.link import VocalsLink
from musiclib.ui.vocals.picture import clusters_chart, show_verdict, timeline_picture
from musiclib.ui.vocals.recordings import choose_recording, sung_in_example
from musiclib.ui.vocals.tables import (
    correction_table,
    label_downloads,
    songs_table,
    take_corrections,
)
from musiclib.vocals.detectors.registry import DEFAULT_DETECTOR, DETECTORS
from musiclib.vocals.timeline import INSTRUMENTAL_FROM

link = open_page(
    "Vocal or instrumental?",
    "A small neural network marks where a voice is heard. Click a section to hear it.",
    VocalsLink,
)
take_corrections(link)
recording = choose_recording(link.recordings)

summary, sound = st.container(), st.container()  # Apart, so that a notice never stops the sound.
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    widgets.segmented_control(link.play, "Play")
    descriptions = (f"**{each.label}.** {each.description}" for each in DETECTORS.values())
    widgets.segmented_control(link.detector, "Detector", help="\n\n".join(descriptions))
    widgets.select_slider(
        link.smoothing,
        "Smoothing",
        help="What a change of label costs the Viterbi path, as a multiple of the fitted cost. "
        "At 0 the path follows the raw curve.",
        width=200,
    )
    files = st.container(width="content")
only, detector, smoothing = link.play.value, link.detector.value, link.smoothing.value

with summary:
    if not has_analysis(recording, detector, key="timeline"):
        st.caption("This is our network's result instead.")
        detector = DEFAULT_DETECTOR
    analysis, timeline = recording.analyses[detector], recording.timeline(detector, smoothing)
    show_verdict(timeline)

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

if recording.id == EXAMPLE:
    st.caption(
        f"The synthetic voice, which the network never trained on, sings {sung_in_example()}."
    )
else:
    say_private("your recording, so others will be asked for the same file")
st.caption(
    "The white curve is the probability of a voice. The shading behind it is the Viterbi path: the "
    "likeliest run of labels when every change has a cost. The score is the instrumental share of "
    f"the time that is not silent, and from {INSTRUMENTAL_FROM:.0%} the verdict is instrumental. "
    "As in Musixmatch's article “Using AI to detect instrumental tracks”, any voice counts as "
    "vocal, even wordless singing."
)
with st.container():
    if len(link.recordings.uploads) > 1:
        songs_table(link.recordings.uploads, smoothing)

if timeline.segments:
    with files:
        label_downloads(recording, timeline)
    with widgets.expander(link.correct, "Correct the segments"):
        if link.correct.value:
            correction_table(recording, timeline, link)
    with widgets.expander(link.compare, "Compare the two detectors"):
        if link.compare.value and all(has_analysis(recording, d, key=d) for d in DETECTORS):
            compare_detectors(recording, smoothing)
    with widgets.expander(link.clusters, "See the two clusters"):
        if link.clusters.value:
            clusters_chart(analysis, timeline)
