"""The two detectors on the page: running the second when it is asked for, and comparing them."""

import numpy as np
import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.page import heavy, plain
from musiclib.ui.vocals.picture import thinned, vocal_steps
from musiclib.ui.vocals.recordings import Recording
from musiclib.vocals.detect import analyse_vocals
from musiclib.vocals.detectors.yamnet import yamnet_file

DETECTOR_NAMES = {"network": "Our network", "yamnet": "YAMNet"}


def run_yamnet(recording: Recording, *, key: str) -> bool:
    """Whether YAMNet has heard this recording, running it if need be. If it cannot, say why."""
    state = st.session_state
    if "yamnet" in recording.analyses:
        return True
    if recording.mp3 is None:
        st.info("YAMNet needs the sound, so upload this recording again.")
        return False
    try:
        if "_yamnet-failure" not in state:  # Or every click would wait for the download to fail.
            with heavy("Fetching YAMNet…", queue="network"):
                yamnet_file()
            with heavy("YAMNet is listening…"):
                recording.analyses["yamnet"] = analyse_vocals(recording.mp3, detector="yamnet")
            return True
    except MusiclibError as error:
        state["_yamnet-failure"] = str(error)
    st.error(plain(state["_yamnet-failure"]), icon=":material/error:")
    st.button("Try again", key=f"retry-{key}", on_click=lambda: state.pop("_yamnet-failure", None))
    return False


def compare_detectors(recording: Recording, smoothing: float) -> None:
    """Both detectors' curves and paths on one time axis, before any corrections."""
    from plotly.subplots import make_subplots

    timelines = {
        name: recording.analyses[name].timeline(smoothing=smoothing) for name in DETECTOR_NAMES
    }
    titles = [f"{DETECTOR_NAMES[name]}: {each.verdict}" for name, each in timelines.items()]
    figure = make_subplots(2, shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.15)
    steps = len(recording.analyses["network"].rms)
    paths = [vocal_steps(timeline, steps) for timeline in timelines.values()]
    for row, (name, path) in enumerate(zip(timelines, paths, strict=True), 1):
        for label, values, style in (
            ("Viterbi path", path, {"fill": "tozeroy", "line": {"color": PALETTE[1], "width": 0}}),
            ("Raw curve", recording.analyses[name].likelihood, {"line_color": PALETTE[0]}),
        ):
            points = np.nan_to_num(thinned(values)).round(3)
            step_s = timelines[name].duration_s / len(points)
            figure.add_scatter(
                y=points, x0=step_s / 2, dx=step_s, name=label, showlegend=row == 1, row=row, col=1,
                mode="lines", **style,
            )  # fmt: skip
    figure.update_yaxes(range=[0, 1], tickvals=[0, 0.5, 1], tickformat=".0%", title="Vocal")
    figure.update_layout(height=380, xaxis2_title="Seconds", legend={"orientation": "h", "y": -0.2})
    heard = ~np.isnan(paths[0] + paths[1])
    shares = [f"{each.percent}%" for each in timelines.values()]
    st.markdown(
        f"The detectors agree on **{np.mean(paths[0][heard] == paths[1][heard]):.0%}** of the "
        f"time. Our network finds {shares[0]} of it instrumental, and YAMNet {shares[1]}. Ours "
        "decides ten times a second; the article's, once a second from five seconds of sound."
    )
    chart(figure, key="comparison")
