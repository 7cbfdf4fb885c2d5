"""The two detectors on the page: running the second when it is asked for, and comparing them."""

import numpy as np
import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.progress import Progress
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.page import plain
from musiclib.ui.server.jobs import Job
from musiclib.ui.server.queues import NETWORK
from musiclib.ui.state.recordings import Recording
from musiclib.ui.state.visitor import visitor
from musiclib.ui.vocals.picture import thinned, vocal_steps
from musiclib.vocals.detect import analyse_vocals
from musiclib.vocals.detectors.registry import DETECTORS, Detector

DETECTOR_NAMES = {name: each.label for name, each in DETECTORS.items()}


def has_analysis(recording: Recording, name: str, *, key: str) -> bool:
    """Whether a detector has analysed this recording. If not, start it, or say why it cannot."""
    if name in recording.analyses:
        return True
    detector, jobs = DETECTORS[name], visitor().jobs
    doing = f"Analysing {recording.name} with {detector.label[0].lower()}{detector.label[1:]}"
    if recording.mp3 is None:
        st.info(f"{detector.label} needs the sound, so upload this recording again.")
    elif name in recording.failures and not jobs.is_doing(doing):
        st.error(plain(recording.failures[name]), icon=":material/error:")
        st.button("Try again", key=f"retry-{key}", on_click=recording.failures.clear)
    else:
        if not jobs.is_doing(doing):
            _start(doing, detector, recording, recording.mp3)
        st.info(f"{detector.label} is listening…", icon=":material/hourglass:")
    return False


def _start(doing: str, detector: Detector, recording: Recording, mp3: bytes) -> None:
    """Load the detector, in the network's queue since it may need a download, and then run it."""
    jobs = visitor().jobs
    recording.failures[detector.name] = f"{doing} did not finish."  # until it does

    def load(_progress: Progress) -> list[str | None]:
        try:
            detector.load()
        except MusiclibError as error:
            return [str(error)]
        return [None]

    def analyse_if_loaded(failure: str | None) -> None:
        if failure:
            recording.failures[detector.name] = failure
            return
        jobs.add(
            Job(
                doing,
                lambda progress: [analyse_vocals(mp3, detector=detector.name, progress=progress)],
                lambda analysis: recording.analyses.update({detector.name: analysis}),
            )
        )

    jobs.add(Job(doing, load, analyse_if_loaded, queue=NETWORK))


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
        f"time. Our network finds {shares[0]} of it instrumental, and the regressor "
        f"{shares[1]}. The network decides ten times a second, and the regressor once "
        "a second from five seconds of sound."
    )
    chart(figure, key="comparison")
