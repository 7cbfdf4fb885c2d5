"""Keeping uploads out of memory while they wait to be read.

Streamlit holds every file of a batch in memory, for as long as its uploader shows it. So this
middleware takes each file as it arrives, and passes Streamlit an empty one in its place. A file
over 1 MB waits in a temporary file that has no name, and is gone once it has been read.
"""

import re
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import BinaryIO
from weakref import WeakSet

from starlette.datastructures import MutableHeaders, UploadFile
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import get_option, runtime

from musiclib.errors import MusiclibError
from musiclib.limits import MEGABYTE
from musiclib.ui.server.memory import has_room
from musiclib.ui.server.queues import USUAL_JOB_MB

_PATH = re.compile(r".*/_stcore/upload_file/(?P<session>[^/]+)/(?P<file>[^/]+)")
# The microphone's widget insists on this suffix, and the others take any.
_EMPTY_FILE = b"--x\r\nContent-Disposition: form-data; name=x; filename=x.wav\r\n\r\n\r\n--x--\r\n"
_MOST_WAITING_BYTES = 2000 * MEGABYTE
_ALWAYS_HELD_BYTES = 5 * MEGABYTE
_UNCLAIMED_S = 5


@dataclass(eq=False)
class Upload:
    """A file that a visitor sent. ``file`` is None if the server had no room for it."""

    name: str
    file: BinaryIO | None
    size: int = 0
    arrived_at: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.name = self.name[-80:]
        _waiting.add(self)

    def content(self) -> bytes:
        """The file's bytes."""
        if self.file is None:
            raise MusiclibError(f"{self.name} found the server full; try again in a few minutes.")
        self.file.seek(0)
        return self.file.read()


_waiting: WeakSet[Upload] = WeakSet()
_unclaimed: dict[str, dict[str, Upload]] = {}  # by session and file
_arriving_bytes: Counter[str] = Counter()  # by session


def claim(session_id: str, file_id: str) -> Upload | None:
    """The upload that an uploader's empty file stands for."""
    return _unclaimed.get(session_id, {}).pop(file_id, None)


def abandoned(session_id: str) -> list[Upload]:
    """Give up the uploads that no uploader is left to claim, as after a change of page."""
    uploads = _unclaimed.get(session_id, {})
    newest = max((each.arrived_at for each in list(uploads.values())), default=0)
    if _arriving_bytes[session_id] or time.monotonic() < newest + _UNCLAIMED_S:
        return []
    return list(_unclaimed.pop(session_id, {}).values())


def forget(session_id: str) -> None:
    """Drop what a closed session had sent."""
    _unclaimed.pop(session_id, None)
    _arriving_bytes.pop(session_id, None)


class SpoolUploads:
    """ASGI middleware around Streamlit's upload route."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = _PATH.fullmatch(scope.get("path", ""))
        if not path or scope["type"] != "http" or scope["method"] not in ("PUT", "DELETE"):
            return await self.app(scope, receive, send)
        session_id, file_id, request = path["session"], path["file"], Request(scope, receive)
        if scope["method"] == "DELETE":
            claim(session_id, file_id)
            return await self.app(scope, receive, send)

        size = int(request.headers.get("content-length", 0))
        if refusal := _refusal(session_id, size):
            return await Response(status_code=refusal)(scope, receive, send)
        _arriving_bytes[session_id] += size
        try:
            upload = await _receive(request)
        except ClientDisconnect:
            return None
        finally:
            _arriving_bytes[session_id] -= size

        async def empty_file() -> Message:
            return {"type": "http.request", "body": _EMPTY_FILE}

        async def keep_if_accepted(message: Message) -> None:
            if message.get("status") == 204:
                _unclaimed.setdefault(session_id, {})[file_id] = upload
            await send(message)

        headers = MutableHeaders(scope=scope)
        headers["content-type"] = "multipart/form-data; boundary=x"
        headers["content-length"] = str(len(_EMPTY_FILE))
        return await self.app(scope, empty_file, keep_if_accepted)


def _refusal(session_id: str, size: int) -> int | None:
    """The HTTP status for a request that is not to be read at all."""
    if not size or not runtime.get_instance().is_active_session(session_id):
        return 400
    if size > (get_option("server.maxUploadSize") + 1) * 2**20:
        return 413
    held = sum(each.size for each in _waiting) + _arriving_bytes.total()
    return 503 if held + size > _MOST_WAITING_BYTES else None


async def _receive(request: Request) -> Upload:
    form = await request.form(max_files=1)
    sent = next(each for each in form.values() if isinstance(each, UploadFile))
    name, size = sent.filename or "", sent.size or 0
    return Upload(name, sent.file, size) if _can_hold(size) else Upload(name, None)


def _can_hold(size: int) -> bool:
    """A few small files are taken even while a job is using the memory that is set aside."""
    most_bytes = MultiPartParser.spool_max_size  # A larger file waits on the disk.
    held = sum(each.size for each in _waiting if each.size <= most_bytes)
    return size > most_bytes or held < _ALWAYS_HELD_BYTES or has_room(USUAL_JOB_MB)
