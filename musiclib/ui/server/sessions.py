"""Knowing who is still here, and really forgetting those who are not.

Streamlit frees a closed tab's session only when another one ends, and then only once the garbage
collector finds it. Here sessions are closed on time.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamlit import get_option, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from musiclib.ui.server import memory, uploads

_last_seen: dict[str, float] = {}


def register() -> str:
    """The id of the session whose page is being run. It is closed some time after it leaves."""
    context = get_script_run_ctx()
    assert context
    _last_seen[context.session_id] = time.monotonic()
    return context.session_id


def is_connected(session_id: str) -> bool:
    """Whether the visitor's tab is open and can reach the server."""
    return not runtime.exists() or runtime.get_instance().is_active_session(session_id)


def grace_s() -> float:
    """How long a visitor may be away. It ends before Streamlit loses track of the session."""
    return get_option("server.disconnectedSessionTTL") / 2


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """While the server runs, keep to its memory budget and close abandoned sessions."""
    memory.start_budget()
    task = asyncio.create_task(_close_abandoned_sessions())
    yield
    task.cancel()


async def _close_abandoned_sessions() -> None:
    while True:
        await asyncio.sleep(grace_s() / 30)
        now = time.monotonic()
        _last_seen.update(dict.fromkeys(filter(is_connected, list(_last_seen)), now))
        gone = [each for each, seen in list(_last_seen.items()) if now - seen > grace_s()]
        for session_id in gone:
            del _last_seen[session_id]
            uploads.forget(session_id)
            runtime.get_instance().close_session(session_id)
        if gone:
            await asyncio.to_thread(memory.return_freed_memory)
