"""What every page is made of: its opening words, errors, the queue and a visitor's own results."""

import re
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st

from musiclib.errors import MusiclibError

Result = TypeVar("Result")

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-top: 4rem; max-width: 80rem }
[data-testid="stCaptionContainer"] { opacity: .8 }
h1 { font-size: 2rem !important; padding: 0 0 .25rem !important }
</style>"""
# One job at a time in each bounds memory, and leaves a core for everyone else.
_QUEUES = {"processor": threading.RLock(), "network": threading.RLock()}


def intro(title: str, text: str) -> None:
    """Head the page with its title, and two or three sentences on what it shows."""
    st.set_page_config(page_title=f"{title} · Musiclib")
    st.html(_STYLE)
    st.title(title, anchor=False)
    st.markdown(text)


def plain(text: object) -> str:
    """Text that stays text wherever Streamlit reads Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links, icons and emoji are found after escapes are read; an unseen joiner breaks them up.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped, flags=re.I)


@contextmanager
def problems() -> Iterator[None]:
    """Show bad input as one sentence, and go on with the rest of the page."""
    try:
        yield
    except MusiclibError as error:
        st.error(plain(error), icon=":material/error:")


@contextmanager
def heavy(doing: str = "Working…", *, queue: str = "processor") -> Iterator[None]:
    """Run a slow or large job in its turn, and say so while it waits."""
    turn, notice = _QUEUES[queue], st.empty()
    while not turn.acquire(timeout=0.25):
        # Each redraw also lets Streamlit stop the wait if the visitor has moved on.
        notice.info("Waiting for another visitor's job to finish…", icon=":material/hourglass:")
    try:
        notice.empty()
        with st.spinner(doing):
            yield
    finally:
        turn.release()


def in_turn(job: Callable[[], Result]) -> Result:
    """Run a heavy job that has no page to draw on, such as making a download."""
    with _QUEUES["processor"]:
        return job()


def remember(slot: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """``compute()``, kept for this visitor alone until ``slot`` is asked for with another key."""
    kept = st.session_state.setdefault("_remembered", {})
    if slot not in kept or kept[slot][0] != key:
        kept[slot] = (key, compute())
    return kept[slot][1]


def on_phone() -> bool:
    """Whether the visitor's screen is likely to be narrow."""
    return "Mobi" in st.context.headers.get("User-Agent", "")
