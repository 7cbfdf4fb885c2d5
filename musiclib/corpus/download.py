"""Downloading scores from the catalogue: a few at a time, checked, and never half a file."""

import hashlib
import os
import threading
import time
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import requests
from platformdirs import user_data_path

from musiclib.corpus.catalogue import SOURCES, Entry, catalogue
from musiclib.errors import MusiclibError
from musiclib.files import StrPath, replace_file

LAYOUT_VERSION = "v1"

_DEFAULT_HOST = "https://raw.githubusercontent.com"
_AT_ONCE = 4
_LARGEST_FILE_BYTES = 50_000_000
_THROTTLED = (403, 429)
_LONGEST_PAUSE_S = 120
_FAILURES_BEFORE_GIVING_UP = 8  # in a row: the network is down, or the host will not have us


@dataclass(frozen=True)
class Patience:
    """How long to keep trying for one file. Each pause is twice the one before."""

    attempts: int = 5
    first_pause_s: float = 1.0
    silence_s: float = 15.0


@dataclass(frozen=True)
class Download:
    """Where a score now is, or else the sentence that says why it is not."""

    entry: Entry
    path: Path
    error: str | None = None


def library_folder() -> Path:
    """Where downloads are kept. ``MUSICLIB_LIBRARY`` moves it."""
    home = os.environ.get("MUSICLIB_LIBRARY") or user_data_path("musiclib") / "library"
    return Path(home) / LAYOUT_VERSION


def download_scores(
    entries: Iterable[Entry],
    folder: StrPath | None = None,
    *,
    patience: Patience = Patience(),
) -> Generator[Download, None, None]:
    """Download scores, four at a time. ``MUSICLIB_LIBRARY_URL`` names a mirror of the host.

    Parameters
    ----------
    entries : iterable of Entry
        From ``search_library``. Those that are already there are not fetched again, so a second
        run resumes the first.
    folder : path, optional
        Where to keep them. By default, the user's library.
    patience : Patience
        How long to keep trying for each.

    Yields
    ------
    Download
        Each score's ``path``, or its ``error``, as it arrives. Nothing is fetched until you loop.

    Examples
    --------
    >>> for done in download_scores(search_library("chopin mazurkas")):  # doctest: +SKIP
    ...     print(done.error or done.path)
    """
    downloader = _Downloader(Path(folder) if folder else library_folder(), patience)
    workers = ThreadPoolExecutor(_AT_ONCE)
    try:
        for job in as_completed([workers.submit(downloader.fetch, entry) for entry in entries]):
            yield job.result()
    finally:
        downloader.stopped.set()
        workers.shutdown(wait=False, cancel_futures=True)


def downloaded_scores(folder: StrPath | None = None) -> dict[Entry, Path]:
    """Find the catalogue's scores in a folder of downloads, by the ids that end their names.

    Parameters
    ----------
    folder : path, optional
        By default, the user's library.

    Returns
    -------
    dict of Entry to Path
        In the catalogue's order. A file that was saved under a name since corrected is found too.
    """
    files = (Path(folder) if folder else library_folder()).glob("*/*/*")
    by_id = {file.stem.rpartition("-")[2]: file for file in files}
    return {entry: by_id[entry.id] for entry in catalogue() if entry.id in by_id}


def git_hash(content: bytes) -> str:
    """The hash by which git, and so the catalogue, knows a file."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class _WorthRetryingError(MusiclibError):
    """A failure that may pass."""


class _Downloader:
    """What the threads share: when the host may next be asked, and whether to go on at all."""

    def __init__(self, folder: Path, patience: Patience) -> None:
        self.folder = folder
        self.patience = patience
        self.stopped = threading.Event()
        self.quiet_until = 0.0
        self.failures_in_a_row = 0

    def fetch(self, entry: Entry) -> Download:
        path = self.folder / entry.file_name
        try:
            if not path.is_file() or git_hash(path.read_bytes()) != entry.git_hash:
                content = self._persist(entry)
                path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(path, content)
        except (MusiclibError, OSError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else error
            return Download(entry, path, f"{entry.label} was not downloaded: {cause}")
        return Download(entry, path)

    def _persist(self, entry: Entry) -> bytes:
        pause_s, failure = 0.0, MusiclibError("earlier downloads kept failing, so try again later.")
        for attempt in range(self.patience.attempts):
            if self.stopped.wait(max(pause_s, self.quiet_until - time.monotonic())):
                break
            pause_s = self.patience.first_pause_s * 2**attempt
            try:
                content = self._request(entry, pause_s)
            except _WorthRetryingError as error:
                failure = error
            else:
                self.failures_in_a_row = 0
                return content
        self.failures_in_a_row += 1
        if self.failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            self.stopped.set()
        raise failure

    def _request(self, entry: Entry, pause_s: float) -> bytes:
        source, host = SOURCES[entry.source], os.environ.get("MUSICLIB_LIBRARY_URL", _DEFAULT_HOST)
        url = f"{host.rstrip('/')}/{source.repository}/{source.commit}/{quote(entry.path)}"
        content = bytearray()
        try:
            with requests.get(url, stream=True, timeout=self.patience.silence_s) as response:
                self._check_status(response, pause_s)
                for chunk in response.iter_content(1 << 16):
                    content += chunk
                    if len(content) > _LARGEST_FILE_BYTES or self.stopped.is_set():
                        break
        except requests.RequestException as error:
            raise _WorthRetryingError("the connection failed or stalled.") from error
        if git_hash(bytes(content)) != entry.git_hash:
            raise _WorthRetryingError("what arrived does not match the catalogue's hash.")
        return bytes(content)

    def _check_status(self, response: requests.Response, pause_s: float) -> None:
        status = response.status_code
        if status in _THROTTLED:
            asked = response.headers.get("Retry-After", "")
            pause_s = max(pause_s, float(asked) if asked.isdecimal() else 0)
            self.quiet_until = time.monotonic() + min(pause_s, _LONGEST_PAUSE_S)
            raise _WorthRetryingError("the host is limiting downloads, so try again later.")
        if status >= 500:
            raise _WorthRetryingError(f"the host answered with error {status}.")
        if status != 200:
            raise MusiclibError(f"the host does not have it (error {status}).")
