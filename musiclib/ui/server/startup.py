"""What the server does as it starts: it sets its memory budget, and loads ahead."""

import asyncio
import pkgutil
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib import import_module

from musiclib import ui
from musiclib.convert import file_bytes
from musiclib.corpus.builtin import BUILTIN_PIECES, BUILTIN_SETS, builtin_piece, builtin_set
from musiclib.harmony.experiments.suite import shipped_experiments
from musiclib.harmony.storage import CONTROLS
from musiclib.score.io.engrave import engrave
from musiclib.score.model import Score
from musiclib.ui.score.listener import count_builtin_styles
from musiclib.ui.server import memory, sessions
from musiclib.ui.server.queues import LARGEST_JOB_MB


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """While the server runs, keep to its memory budget and close abandoned sessions."""
    memory.start_budget()
    threading.Thread(target=_preload_while_idle, daemon=True).start()
    closing = asyncio.create_task(sessions.close_abandoned())
    yield
    closing.cancel()


def _preload_while_idle() -> None:
    for _ in _preload():
        while sessions.is_any_running():
            time.sleep(0.1)
        if not memory.has_room(2 * LARGEST_JOB_MB):
            break
    memory.return_freed_memory()


def _preload() -> Iterator[object]:
    """Load, a step at a time, what the first use of a control would otherwise wait for."""
    for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        yield import_module(module.name)
    yield from map(builtin_piece, BUILTIN_PIECES)
    yield engrave(note := Score.from_notes([(0, 1, 60)]))
    yield file_bytes(note, ".mp3")
    yield _first_chart()
    yield from map(builtin_set, BUILTIN_SETS)
    yield from count_builtin_styles()
    yield from (shipped_experiments(name).analogies for name in ("ours", *CONTROLS))


def _first_chart() -> str:
    """Plotly loads its classes and its template as they are first used."""
    from plotly.graph_objects import Figure, Scatter

    return Figure(Scatter(line={"dash": "dot"}, marker={"size": 8}), {"xaxis_title": ""}).to_json()
