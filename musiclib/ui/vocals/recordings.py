"""Choosing a recording, and taking in uploads and the microphone."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import streamlit as st

from musiclib.audio.decode import decode_blocks
from musiclib.audio.encode import encode
from musiclib.files import PACKAGE_DATA
from musiclib.limits import MEGABYTE, PAGE_LIMITS
from musiclib.progress import Progress
from musiclib.ui import widgets
from musiclib.ui.page import NoResultError, say_missing
from musiclib.ui.server.uploads import Upload
from musiclib.ui.state.recordings import EXAMPLE, Recording, Recordings
from musiclib.ui.state.visitor import visitor
from musiclib.ui.uploads import PRIVACY, start_reading, uploader
from musiclib.vocals.detect import analyse_vocals
from musiclib.vocals.detectors.registry import DEFAULT_DETECTOR
from musiclib.vocals.features import SAMPLE_RATE
from musiclib.vocals.labels import parse_labels
from musiclib.vocals.timeline import clock

_KEPT_AS_IT_IS = 10 * MEGABYTE  # A larger MP3 is made smaller, like other kinds.
_MICROPHONE = "microphone"


def choose_recording(recordings: Recordings) -> Recording:
    """A menu beside an uploader and the microphone. The page ends there if the choice is gone."""

    def keep(recording: Recording, is_first: bool) -> str:
        recordings.add(recording)
        if is_first:
            recordings.set(recording.id)
        return recording.id

    menu, upload = st.columns(2)
    with upload:
        uploader(
            "Or upload songs: MP3, WAV, FLAC, Ogg, Opus, M4A or video",
            key="songs",
            read=_analyse,
            keep=keep,
            remove=recordings.remove,
            help=f"Up to {PAGE_LIMITS.audio_s // 60} minutes each. {PRIVACY}",
        )
    with menu.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        names = {each.id: each.name for each in recordings.by_id.values()}
        widgets.menu("recording", "Recording", names, recordings.value, recordings.set)
        with st.popover("Record", icon=":material/mic:"):
            spoken = st.audio_input("Sing, play or talk", key=_MICROPHONE)
        if recordings.value != EXAMPLE and recordings.chosen:
            chosen = [recordings.value]
            st.button("Remove", icon=":material/delete:", on_click=recordings.remove, args=[chosen])
    me = visitor()
    if spoken and spoken.file_id not in me.uploaded.get(_MICROPHONE, ()):
        me.uploaded[_MICROPHONE] = {spoken.file_id: []}
        start_reading(me, spoken, partial(_analyse, name="Microphone"), lambda r: keep(r, True))
    if not recordings.chosen:
        say_missing("an uploaded recording", "Upload the same file, or choose the example.")
        raise NoResultError
    return recordings.chosen


@cache
def sung_in_example() -> str:
    """Where the example's voice really is."""
    truth = parse_labels((PACKAGE_DATA / "vocal_example.txt").read_text(), EXAMPLE)
    return ", ".join(f"{clock(s.start_s)}–{clock(s.end_s)}" for s in truth if s.label == "vocal")


def _analyse(upload: Upload, progress: Progress, *, name: str = "") -> list[Recording]:
    content, name = upload.content(), name or upload.name
    analyse = partial(analyse_vocals, content, name=name, limits=PAGE_LIMITS, progress=progress)
    is_mp3 = name.lower().endswith(".mp3") and content.startswith((b"ID3", b"\xff\xfb"))
    if is_mp3 and len(content) <= _KEPT_AS_IT_IS:
        mp3, analysis = content, analyse()
    else:  # Encoding is the slower job, so it runs alongside, and at the detector's own low rate.
        blocks = decode_blocks(content, SAMPLE_RATE, name=name, limits=PAGE_LIMITS)
        with ThreadPoolExecutor(1) as beside:
            encoding = beside.submit(encode, blocks, SAMPLE_RATE, ".mp3")
            analysis = analyse()
        mp3 = encoding.result()
    recording_id = f"upload-{hashlib.sha256(content).hexdigest()[:10]}"
    return [Recording(recording_id, name, mp3, {DEFAULT_DETECTOR: analysis})]
