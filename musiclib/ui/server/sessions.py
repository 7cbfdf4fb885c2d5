"""Knowing who is still here, and really forgetting those who are not.

Streamlit frees a closed tab's session only when another one ends, and then only once the garbage
collector finds it. Here sessions are closed on time.
"""

import asyncio
import threading
import time
from dataclasses import dataclass, field

from streamlit import get_option, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from musiclib.ui.server import memory, uploads


@dataclass
class _Session:
    last_seen: float = field(default_factory=time.monotonic)
    run_lock: threading.Lock = field(default_factory=threading.Lock)


_sessions: dict[str, _Session] = {}


def current_id() -> str:
    """The id of the session whose page is being run."""
    context = get_script_run_ctx()
    assert context
    return context.session_id


def run_lock() -> threading.Lock:
    """The lock that this session holds while its page runs, so that one run has its store.

    With ``runner.fastReruns``, which Community Cloud turns on, a run starts before the last ends.
    """
    return _sessions.setdefault(current_id(), _Session()).run_lock


def is_any_running() -> bool:
    """Whether anyone's page is being run."""
    return any(each.run_lock.locked() for each in list(_sessions.values()))


def is_connected(session_id: str) -> bool:
    """Whether the visitor's tab is open and can reach the server."""
    return not runtime.exists() or runtime.get_instance().is_active_session(session_id)


async def close_abandoned() -> None:
    """Keep closing the sessions that have been away for too long."""
    grace_s = get_option("server.disconnectedSessionTTL") / 2  # before Streamlit loses track
    while True:
        await asyncio.sleep(grace_s / 30)
        now, count = time.monotonic(), len(_sessions)
        for session_id, session in list(_sessions.items()):
            if is_connected(session_id):
                session.last_seen = now
            elif now - session.last_seen > grace_s:
                del _sessions[session_id]
                uploads.forget(session_id)
                runtime.get_instance().close_session(session_id)
        if len(_sessions) < count:
            await asyncio.to_thread(memory.return_freed_memory)
