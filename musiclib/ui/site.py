"""What surrounds every page: admitting visitors, and a bar of messages and work in progress."""

import time
from contextlib import suppress

import streamlit as st

from musiclib.ui.page import NoResultError, plain, problems, write_address
from musiclib.ui.server import sessions, uploads
from musiclib.ui.server.memory import MemoryFullError, make_room
from musiclib.ui.server.queues import USUAL_JOB_MB
from musiclib.ui.state.visitor import is_new_visitor, visitor

_QUIET_S = 0.4  # a job that ends sooner needs no progress bar
_REDRAW_S = 2  # the least time between redraws of the page during a batch


def run_page(page: st.Page) -> None:
    """Draw a page and its messages. Then run the visitor's jobs, and redraw it with the results."""
    with sessions.run_lock():
        if not is_new_visitor() or _admit():
            _run(page)


def _run(page: st.Page) -> None:
    with problems(), suppress(NoResultError):
        page.run()
    write_address()
    me = visitor()
    for upload in uploads.abandoned(me.session_id):
        me.tell(f"{upload.name} was still on its way when you left its page; upload it again.")
    if me.messages:
        _show_messages()
    if me.jobs.pending:
        _follow_jobs()
        st.rerun()


def _admit() -> bool:
    """Whether one more visitor would leave room for the work of those already here."""
    try:
        make_room(USUAL_JOB_MB + 10)
    except MemoryFullError:
        st.title("Musiclib is full", anchor=False)
        st.info("This server has all the visitors that it can hold; try again in a few minutes.")
        st.button("Try again")
        return False
    return True


def _show_messages() -> None:
    messages = visitor().messages
    with st.bottom.container(horizontal=True, vertical_alignment="center"):
        with st.container(
            height=150 if len(messages) > 2 else "content", border=False, gap="xsmall"
        ):
            for message in messages:
                st.error(plain(message), icon=":material/error:")
        st.button("Dismiss", on_click=messages.clear)


def _follow_jobs() -> None:
    """Return when there is something new to show. A click ends this wait, but not the jobs."""
    jobs, start, bar, has_news = visitor().jobs, time.monotonic(), None, False
    while True:
        has_news |= jobs.advance(wait_s=0.1)
        waited_s = time.monotonic() - start
        if not jobs.pending or (has_news and waited_s > _REDRAW_S):
            return
        if waited_s > _QUIET_S:
            if bar is None:
                row = st.bottom.container(horizontal=True, vertical_alignment="center")
                bar = row.empty()
                row.button("Stop", on_click=jobs.stop)
            job, more = jobs.pending[0], len(jobs.pending) - 1
            text = plain(job.doing) + (": waiting for its turn" if job.is_waiting else "…")
            bar.progress(min(job.progress, 1.0), text + f" ({more} more to do)" * bool(more))
