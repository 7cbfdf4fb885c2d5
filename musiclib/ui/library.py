"""Library scores on pages: fetching them into a capped cache, and reading them from it."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import streamlit as st

from musiclib.corpus.catalogue import Entry
from musiclib.corpus.download import (
    LAYOUT_VERSION,
    Patience,
    download_scores,
    downloaded_scores,
    library_folder,
)
from musiclib.errors import MusiclibError
from musiclib.files import cache_folder, trim_folder
from musiclib.limits import MEGABYTE, PAGE_LIMITS
from musiclib.progress import Progress
from musiclib.score.io.read import open_input, read_pieces, readable
from musiclib.score.model import Score
from musiclib.ui.page import remember
from musiclib.ui.server.jobs import Job
from musiclib.ui.server.queues import NETWORK
from musiclib.ui.state.pieces import Piece
from musiclib.ui.state.visitor import visitor

_CACHE_BYTES = 200 * MEGABYTE  # before each batch
_PAGE_PATIENCE = Patience(attempts=3, first_pause_s=0.5, silence_s=8)


def start_download(entries: Sequence[Entry], *, select: bool = True) -> None:
    """Have a job fetch scores. With ``select``, they join the training music."""
    me, kept = visitor(), _in_library_folder()

    def fetch(progress: Progress) -> Iterator[Entry | MusiclibError]:
        trim_folder(_cache(), _CACHE_BYTES)
        missing = [entry for entry in entries if entry not in kept and not _cached(entry)]
        yield from (entry for entry in entries if entry not in missing)
        with closing(download_scores(missing, _cache(), patience=_PAGE_PATIENCE)) as downloads:
            for count, done in enumerate(downloads, 1):
                yield MusiclibError(done.error) if done.error else done.entry
                progress(count / len(missing))

    def keep(entry: Entry) -> None:
        piece = me.pieces.add_entry(entry)
        me.tried_downloads.discard(piece)
        if select:
            me.training.library.add(piece)

    what = entries[0].label if len(entries) == 1 else f"{len(entries)} scores"
    me.jobs.add(Job(f"Downloading {what}", fetch, keep, queue=NETWORK))


def are_downloaded(pieces: Sequence[Piece]) -> bool:
    """Whether the library scores among these are on this server. If not, fetch them."""
    me = visitor()
    absent = {each: each.entry for each in pieces if each.entry and not _path(each.entry)}
    if untried := [entry for each, entry in absent.items() if each not in me.tried_downloads]:
        me.tried_downloads.update(absent)
        start_download(untried, select=False)
    if absent and any(job.queue is NETWORK for job in me.jobs.pending):
        st.info("The music is on its way from the library.", icon=":material/download:")
    elif absent:
        st.warning("Some of this music could not be downloaded.", icon=":material/error:")
        st.button("Try again", on_click=me.tried_downloads.clear)
    return not absent


def downloaded_pieces() -> list[Piece]:
    """This visitor's library scores, newest first. No one else's downloads are among them."""
    return [each for each in visitor().pieces.available() if each.entry and _path(each.entry)]


def library_pieces() -> list[Piece]:
    """Those, and the scores in the library folder of whoever runs the app."""
    for entry in _in_library_folder():
        visitor().pieces.add_entry(entry)
    return downloaded_pieces()


def read_entry(entry: Entry) -> Score:
    """A downloaded score."""
    if not (path := _path(entry)):
        raise MusiclibError(f"{entry.label} has left the cache; download it again.")
    with open_input(path) as file:
        return readable(read_pieces(file, entry.label, limits=PAGE_LIMITS), None)[0]


def _cache() -> Path:
    return cache_folder("library") / LAYOUT_VERSION


def _in_library_folder() -> dict[Entry, Path]:
    return remember("library-folder", (), partial(downloaded_scores, library_folder()))


def _path(entry: Entry) -> Path | None:
    return _in_library_folder().get(entry) or _cached(entry)


def _cached(entry: Entry) -> Path | None:
    return path if (path := _cache() / entry.file_name).is_file() else None
