"""The scores in a zip archive: a compressed MusicXML file, an opus, or a folder of files."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from musiclib.errors import MusiclibError

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)

_LIST_BYTES = 1 << 18  # of a container's or an opus's list of files
_MOST_MEMBERS = 20_000


class Member(NamedTuple):
    """A file in an archive. Its ``name`` is empty if it is the archive's one score."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def score_members(content: bytes, suffixes: tuple[str, ...]) -> Iterator[Member]:
    """Yield the files that the archive lists as its scores, or else all with these suffixes."""
    if content.count(b"PK\1\2") > _MOST_MEMBERS:
        raise MusiclibError(f"It is an archive of more than {_MOST_MEMBERS:,} files.")
    with _refusing_damage():
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = _listed(archive) or _visible(archive, suffixes)
    if not names:
        raise MusiclibError("It is an archive with no score inside.")
    for name in names:
        is_whole = len(names) == 1 and name.lower().endswith((".xml", ".musicxml", ".mscx"))
        size = archive.getinfo(name).file_size
        yield Member("" if is_whole else name, size, partial(_open, archive, name))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except MusiclibError:
        raise
    except ZIP_ERRORS as error:
        raise MusiclibError("Its archive is damaged, cut short or locked by a password.") from error


@contextmanager
def _open(archive: zipfile.ZipFile, name: str) -> Iterator[IO[bytes]]:
    with _refusing_damage(), archive.open(name) as file:
        yield file


def _listed(archive: zipfile.ZipFile) -> list[str]:
    """The container's root file; or if that is an opus, the scores that it leads to, in order."""
    present = set(archive.namelist())
    if "META-INF/container.xml" not in present:
        return []
    roots = _links(archive, "META-INF/container.xml", ("rootfile",), "full-path")
    waiting = [name for name in roots if name in present and not name.endswith(".mss")][:1]
    scores: list[str] = []
    while waiting:
        if (name := waiting.pop()) not in present:
            continue
        present.remove(name)
        if _is_opus(archive, name):
            links = _links(archive, name, ("score", "opus-link"), "href")
            folder = posixpath.dirname(name)
            waiting += [posixpath.normpath(posixpath.join(folder, unquote(x))) for x in links[::-1]]
        else:
            scores.append(name)
    return scores


def _is_opus(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as file:
        root = re.search(rb"<([A-Za-z][\w-]*)", file.read(1000))
    return bool(root and root[1] == b"opus")


def _links(archive: zipfile.ZipFile, name: str, tags: tuple[str, ...], ending: str) -> list[str]:
    """The values of the attribute with this ``ending``. Such lists are often not quite XML."""
    with archive.open(name) as file:
        tree = etree.HTML(file.read(_LIST_BYTES) or b"<none/>", etree.HTMLParser(encoding="utf-8"))
    return [
        str(value)
        for element in (() if tree is None else tree.iter(*tags))
        for attribute, value in element.items()
        if str(attribute).endswith(ending)
    ]


def _visible(archive: zipfile.ZipFile, suffixes: tuple[str, ...]) -> list[str]:
    """In the order of a file manager, in which 2 comes before 10."""
    names = {
        name
        for name in archive.namelist()
        if name.lower().endswith(suffixes)
        and not re.search(r"(^|/)(\.[^./]|META-INF/|__MACOSX/)|\.opus\.xml$", name)
    }
    return sorted(
        names, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(9), name.lower()), name)
    )
