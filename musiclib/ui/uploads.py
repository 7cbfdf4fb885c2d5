"""An uploader whose files are read by background jobs, and then belong to the visitor's store."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from musiclib.errors import MusiclibError
from musiclib.progress import Progress
from musiclib.ui.server import uploads
from musiclib.ui.server.jobs import Job
from musiclib.ui.server.uploads import Upload
from musiclib.ui.state.visitor import Visitor, visitor

Result = TypeVar("Result")
Kept = TypeVar("Kept")
Read = Callable[[Upload, Progress], Iterable[Result | MusiclibError]]

PRIVACY = "Only you see them, and they are forgotten five minutes after you leave."


def uploader(
    label: str,
    *,
    key: str,
    read: Read[Result],
    keep: Callable[[Result, bool], Kept],
    remove: Callable[[list[Kept]], object],
    many: bool = True,
    help: str | None = None,
) -> None:
    """Take files. Each new one is ``read``, and its results are passed to ``keep``.

    ``keep`` is also told whether the result is its batch's first. What it returned goes to
    ``remove`` if the visitor takes the file out of the uploader again.
    """
    me = visitor()
    if key not in st.session_state:  # It has been off the page, and comes back empty.
        me.uploaded[key] = {}
    given = st.file_uploader(label, accept_multiple_files=many, key=key, help=help)
    files = {each.file_id: each for each in (given if isinstance(given, list) else [given]) if each}
    known = me.uploaded[key]
    gone, new = known.keys() - files, [each for each in files if each not in known]
    batch: list[Kept] = []

    def take(file_id: str, result: Result) -> None:
        if file_id in known:  # and not taken out again while it was being read
            batch.append(keep(result, not batch))
            known[file_id].append(batch[-1])

    removed = [each for file_id in gone for each in known.pop(file_id)]
    for file_id in new:
        known[file_id] = []
        start_reading(me, files[file_id], read, partial(take, file_id))
    still_given = {each for kept in known.values() for each in kept}
    if (removed := [each for each in removed if each not in still_given]) and not new:
        remove(removed)
        st.rerun()


def start_reading(
    me: Visitor, file: UploadedFile, read: Read[Result], take: Callable[[Result], object]
) -> None:
    """Have a job read a file that a widget was given."""
    upload = uploads.claim(me.session_id, file.file_id) or Upload(file.name, file)
    me.jobs.add(Job(f"Reading {upload.name}", partial(read, upload), take))
