"""A visitor's recordings. They live in that visitor's session, and never touch the disk."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from musiclib.audio.decode import decode_blocks
from musiclib.audio.encode import encode
from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA
from musiclib.limits import MEGABYTE, PAGE_LIMITS
from musiclib.ui.page import heavy, plain
from musiclib.vocals.detect import Analysis, analyse_vocals
from musiclib.vocals.features import SAMPLE_RATE
from musiclib.vocals.labels import parse_labels
from musiclib.vocals.timeline import Segment, Timeline, clock

EXAMPLE = "Piano and a synthetic voice"

_KEPT_AS_IT_IS = 15 * MEGABYTE  # MP3s in a larger upload are made smaller, like other kinds.
_MOST_SOUND = 30 * MEGABYTE
_MOST_SECONDS = 3 * 60 * 60
_MOST_RECORDINGS = 50


@dataclass(eq=False)
class Recording:
    """A sound, what each detector heard in it, and the visitor's corrections, an edit an entry.

    ``mp3`` is None once it has made room for newer recordings.
    """

    name: str
    mp3: bytes | None
    analyses: dict[str, Analysis]
    corrections: list[tuple[Segment, ...]] = field(default_factory=list)

    def timeline(self, detector: str, smoothing: float) -> Timeline:
        """The detector's timeline, with the corrections laid over it."""
        timeline = self.analyses[detector].timeline(smoothing=smoothing)
        return timeline.corrected(*(segment for edit in self.corrections for segment in edit))

    def undo(self) -> None:
        """Take back the last correction, if there is one."""
        del self.corrections[-1:]


def recordings() -> dict[str, Recording]:
    """This visitor's recordings by name: the example, and then the oldest first."""
    if "_recordings" not in st.session_state:
        mine = replace(_example(), analyses=dict(_example().analyses), corrections=[])
        st.session_state["_recordings"] = {EXAMPLE: mine}
    return st.session_state["_recordings"]


def choose_recording() -> Recording:
    """A menu of recordings beside an uploader and the microphone."""
    menu, upload = st.columns(2)
    state = st.session_state
    turn = state.setdefault("_upload-turn", 0)
    spoken = state.get(f"microphone-{turn}")
    files = [*(state.get(f"songs-{turn}") or []), *([spoken] if spoken else [])]
    with st.container():
        if files:
            _take_in(files, spoken=spoken)
            state["_upload-turn"] = turn = turn + 1  # New keys give empty widgets.
        for refusal in state.get("_refusals", []):
            st.error(plain(refusal), icon=":material/error:")
    upload.file_uploader(
        "Or upload songs: MP3, WAV, FLAC, Ogg, Opus, M4A or video",
        accept_multiple_files=True,
        key=f"songs-{turn}",
        help=f"Up to {PAGE_LIMITS.audio_s // 60} minutes each. They stay private, and are gone "
        "when you leave.",
    )
    with menu.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Recording",
            list(recordings()),
            key="recording",
            persist_state="session",
            on_change=lambda: state.pop("_refusals", None),
        )
        with st.popover("Record", icon=":material/mic:"):
            st.audio_input("Sing, play or talk", key=f"microphone-{turn}")
    return recordings()[name]


@cache
def sung_in_example() -> str:
    """Where the example's voice really is."""
    truth = parse_labels((PACKAGE_DATA / "vocal_example.txt").read_text(), EXAMPLE)
    return ", ".join(f"{clock(s.start_s)}–{clock(s.end_s)}" for s in truth if s.label == "vocal")


@cache
def _example() -> Recording:
    mp3 = (PACKAGE_DATA / "vocal_example.mp3").read_bytes()
    return Recording(EXAMPLE, mp3, {"network": analyse_vocals(mp3)})


def _take_in(files: list[UploadedFile], *, spoken: UploadedFile | None) -> None:
    """Score each file, and let go of the upload. A bad file is named, and the rest go on."""
    # A click can cut a run short, and the next run then carries on from here.
    refusals: dict[str, str] = st.session_state.setdefault("_taken", {})
    shrink = sum(file.size for file in files) > _KEPT_AS_IT_IS
    for number, file in enumerate(files, 1):
        if file.file_id in refusals:
            continue
        name = _unused("Microphone" if file is spoken else file.name[-80:])
        with heavy(f"Listening to {number} of {len(files)}…" if files[1:] else "Listening…"):
            try:
                _keep(_score(file.getvalue(), name, shrink=shrink))
                refusals[file.file_id] = ""
            except MusiclibError as error:
                refusals[file.file_id] = str(error)
    st.session_state["_refusals"] = list(filter(None, st.session_state.pop("_taken").values()))
    context = get_script_run_ctx()
    assert context
    for file in files:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def _score(content: bytes, name: str, *, shrink: bool) -> Recording:
    analyse = partial(analyse_vocals, content, name=name, limits=PAGE_LIMITS)
    if not shrink and name.lower().endswith(".mp3") and content.startswith((b"ID3", b"\xff\xfb")):
        return Recording(name, content, {"network": analyse()})
    # Encoding is the slower job, so it runs alongside, and at the detector's own low rate.
    blocks = decode_blocks(content, SAMPLE_RATE, name=name, limits=PAGE_LIMITS)
    with ThreadPoolExecutor(1) as beside:
        mp3 = beside.submit(encode, blocks, SAMPLE_RATE, ".mp3")
        analysis = analyse()
    return Recording(name, mp3.result(), {"network": analysis})


def _keep(recording: Recording) -> None:
    """Add a recording and choose it. Older ones give up their sound if room is short."""
    kept = [*list(recordings().values())[1:], recording]
    total_s = sum(each.analyses["network"].duration_s for each in kept)
    if len(kept) > _MOST_RECORDINGS or total_s > _MOST_SECONDS:
        raise MusiclibError(
            f"{recording.name} is past this page's {_MOST_RECORDINGS} recordings or "
            f"{_MOST_SECONDS // 3600} hours; reload to start afresh, or use musiclib vocals."
        )
    for oldest in kept[:-1]:
        if sum(len(each.mp3 or b"") for each in kept) > _MOST_SOUND:
            oldest.mp3 = None
    recordings()[recording.name] = recording
    st.session_state["recording"] = recording.name


def _unused(name: str) -> str:
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    names = (f"{stem} ({copy}){dot}{suffix}" for copy in range(2, _MOST_RECORDINGS + 3))
    return next(each for each in (name, *names) if each not in recordings())
