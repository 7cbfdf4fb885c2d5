"""Sounds that are made when a browser asks for them, so that no page waits for one.

A page is sent only a sound's address. That is under ``/app/static/``, the one relative path that
``st.audio`` takes, and before which it puts any proxy's prefix.
"""

import asyncio
import hmac
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import nullcontext
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from musiclib.ui.server.memory import MemoryFullError, ResultCache

_FOLDER = "/app/static/sound/"
_HEADERS = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=3600, immutable"}

_secret = secrets.token_bytes()
_sounds: WeakValueDictionary[str, "Sound"] = WeakValueDictionary()  # by file name
_turns = asyncio.Semaphore(2)  # sounds being made, each of which takes up to 50 MB


class Sound:
    """An MP3 file that is served for as long as this object is held.

    It is made when first asked for, and again only if it was dropped to make room.
    """

    def __init__(self, file_name: str, make: Callable[[], bytes]) -> None:
        self.url = _FOLDER + file_name
        self._make = make
        self._cache = ResultCache()
        self._lock = threading.Lock()

    @property
    def is_made(self) -> bool:
        """Whether the file is at hand."""
        return bool(self._cache.results)

    def mp3(self) -> bytes:
        """The file's content."""
        with self._lock:
            return self._cache.get("mp3", None, self._make)


def offer(identity: str, make: Callable[[], bytes]) -> Sound:
    """The sound that ``make`` gives. ``identity`` must differ whenever that does.

    Visitors with the very same music share a sound. Its address cannot be worked out from the
    music, or from a link to it.
    """
    file_name = hmac.digest(_secret, identity.encode(), "sha256")[:16].hex() + ".mp3"
    return _sounds.setdefault(file_name, Sound(file_name, make))


async def _serve(request: Request) -> Response:
    file_name = request.path_params["file_name"]
    # The sound is not held during the wait, so one that its page gives up meanwhile is never made.
    async with nullcontext() if getattr(_sounds.get(file_name), "is_made", False) else _turns:
        if not (sound := _sounds.get(file_name)):
            return Response(status_code=404)
        try:
            mp3 = await asyncio.to_thread(sound.mp3)
        except MemoryFullError:
            return Response(status_code=503)
    return _range_response(mp3, request.headers.get("range", ""))


SOUND_ROUTE = Route("/{base_path:path}" + _FOLDER.removeprefix("/") + "{file_name}", _serve)


def _range_response(mp3: bytes, wanted: str) -> Response:
    """The bytes that a ``Range`` header asks for, without which a browser cannot seek."""
    span = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", wanted)
    part = mp3[int(span[1]) : int(span[2] or len(mp3)) + 1] if span else b""
    if not span or not part:
        return Response(mp3, headers=_HEADERS, media_type="audio/mpeg")
    place = {"Content-Range": f"bytes {span[1]}-{int(span[1]) + len(part) - 1}/{len(mp3)}"}
    return Response(part, 206, _HEADERS | place, "audio/mpeg")
