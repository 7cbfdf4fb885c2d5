"""What every page is made of: its opening, its address, errors, heavy work and kept results."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.progress import Progress
from musiclib.ui.server.queues import PROCESSOR, keep_room
from musiclib.ui.state.visitor import PageLink, Visitor, visitor
from musiclib.ui.widgets import take_edits

Result = TypeVar("Result")

MANY_NOTES = 10_000

_HEAD = Path(__file__).with_name("head.html")


def open_page(title: str, text: str, link: Callable[[Visitor], PageLink]) -> PageLink:
    """Head the page with its title and a few sentences, and return this visitor's settings for it.

    The address is read when the visitor arrives on a page. From then on the settings rule, and
    the address follows them.
    """
    st.set_page_config(page_title=f"{title} · Musiclib")
    st.container(key="head").html(_HEAD, unsafe_allow_javascript=True)
    st.title(title, anchor=False)
    st.markdown(text)
    me = visitor()
    take_edits()
    settings = me.link(link)
    if me.open_link is settings:
        write_address()
    else:
        settings.read({name: st.query_params.get_all(name) for name in st.query_params})
        me.open_link = settings
        me.presses.clear()
    return settings


def write_address() -> None:
    """Put the settings of the page on show in its address."""
    if link := visitor().open_link:
        st.query_params.from_dict(link.query())


def plain(text: object) -> str:
    """Text that stays text wherever Streamlit reads Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links, icons and emoji are found after escapes are read; an unseen joiner breaks them up.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped, flags=re.I)


class NoResultError(Exception):
    """Ends a page that has said why it has nothing to show. Unlike ``st.stop``, jobs go on."""


@contextmanager
def problems() -> Iterator[None]:
    """Show bad input as one sentence, and go on with the rest of the page."""
    try:
        yield
    except MusiclibError as error:
        st.error(plain(error), icon=":material/error:")


def say_private(what: str) -> None:
    """Tell the sender, beside a result, that its link will not show it to others."""
    st.caption(f":material/lock: A link to this page does not carry {what}.")


def say_missing(what: str, remedy: str) -> None:
    """Tell whoever opened a link, in place of its result, that something private is not here."""
    st.warning(
        f"This link needs {what}, which is not here: it belongs to someone else, or to a session "
        f"that ended when its tab was reloaded, closed or long offline. {remedy}",
        icon=":material/link_off:",
    )


@contextmanager
def heavy(doing: str, *, unless: bool = False, is_large: bool = False) -> Iterator[Progress]:
    """Do slow work that the page itself needs, in its turn, and say so while it waits.

    Pass the work the function that this yields. Calling it stops the work if the visitor has
    changed a control or left. Work that must outlast a click is a ``Job`` instead.
    ``unless`` says that this time the work is quick, and needs no turn. Work that never calls
    the function says whether it ``is_large``, so that enough memory is set aside.
    """
    if unless:
        yield _stop_if_unwanted
        return
    notice = st.empty()
    waiting = "Waiting for other work on this server to finish…"
    with PROCESSOR.turn(
        partial(notice.info, waiting, icon=":material/hourglass:"), is_large=is_large
    ):
        notice.empty()
        with st.spinner(doing):
            yield _stop_if_unwanted


def _stop_if_unwanted(_progress: float) -> None:
    """End this run of the page if a newer one is wanted, or none, or if memory has run out."""
    keep_room()
    visitor()  # Streamlit checks at every use of the session's state.


def remember(slot: str, key: Hashable, compute: Callable[[], Result], *, notes: int = 0) -> Result:
    """``compute()``, kept for this visitor alone until ``slot`` is asked for with another key.

    Work on very many ``notes`` is heavy, and waits for its turn.
    """

    def compute_in_turn() -> Result:
        with heavy("Working through this long piece…", unless=notes <= MANY_NOTES, is_large=True):
            return compute()

    return visitor().results.get(slot, key, compute_in_turn)


def on_phone() -> bool:
    """Whether the visitor's screen is likely to be narrow."""
    return "Mobi" in st.context.headers.get("User-Agent", "")
