"""Reading MusicXML, partwise or timewise, one bar in memory at a time."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import IO

from lxml import etree

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io.musicxml.notes import Element
from musiclib.score.io.musicxml.part import PartReader
from musiclib.score.io.sheet import Sheet
from musiclib.score.io.text import one_line

_BAR_TAGS = {"score-partwise": "measure", "score-timewise": "part"}
_PROGRAMS = {str(program + 1): program for program in range(128)}  # MusicXML counts from 1
# MuseScore wrote <cue/> on every small note until version 3.6, and since then only on silent ones.
_CUES_ARE_SMALL_NOTES = re.compile(r"MuseScore ([0-2]\.|3\.[0-5]\b)")
_OTHER_ROOTS = {
    "museScore": "It is a MuseScore file; in MuseScore, export it as MusicXML.",
    "opus": "It only lists other MusicXML files; open those, or a zip of them all.",
}
_LEADING_SPACE = re.compile(rb"\A(\xef\xbb\xbf)?\s+")  # which XML forbids before its declaration
_CHUNK_BYTES = 1 << 16
_LARGEST_BAR_BYTES = 2_500_000  # a bar's tree takes up to thirty times its text
_PLACEHOLDER_TITLES = ("", "Music21 Fragment", "Untitled score", "Untitled Score", "Title")


def read_musicxml(file: IO[bytes], limits: Limits) -> Sheet:
    """The sheet in a MusicXML stream. No file or address that the XML names is opened."""
    sheet = Sheet()
    parts: dict[str, PartReader] = {}
    entries: dict[str | None, Element] = {}
    for count, (root, parent, bar) in enumerate(_bars(file)):
        if not parts:
            sheet.title = _title(root)
            software = " ".join(each.text or "" for each in root.iter("software"))
            entries = {each.get("id"): each for each in root.iter("score-part")}
        part_id = (bar if bar.tag == "part" else parent).get("id", "")
        if part_id not in parts:
            entry = entries.get(part_id, etree.Element("score-part"))
            name = _text(entry, "part-name") or f"Part {len(parts) + 1}"
            program = _PROGRAMS.get(_text(entry, "midi-instrument/midi-program"))
            parts[part_id] = PartReader(
                sheet,
                name,
                instrument=len(parts),
                program=program,
                cues_are_small_notes=bool(_CUES_ARE_SMALL_NOTES.search(software)),
            )
        try:
            parts[part_id].read_bar(bar)
        except (ValueError, KeyError, ArithmeticError) as error:
            number = parts[part_id].bar_index + 1
            raise MusiclibError(f"Bar {number} has a pitch or length that is not valid.") from error
        limits.check_size(len(sheet.notes), count)
    return sheet


def _bars(file: IO[bytes]) -> Iterator[tuple[Element, Element, Element]]:
    """Yield each bar of each part, after the root and the bar's parent; then free that bar.

    A bar is whole once the next has started. Asking the parser for ends as well would slow it.
    """
    for started, following in pairwise(chain(_starting_bars(file), [()])):
        root, parent, bar = started
        yield root, parent, bar
        bar.clear()
        parent.remove(bar)
        if parent not in following:
            root.remove(parent)


def _starting_bars(file: IO[bytes]) -> Iterator[tuple[Element, ...]]:
    """Yield the same as each bar starts, while the tree grows a chunk at a time."""
    parser = etree.XMLPullParser(
        events=("start",),
        tag=("measure", "part", "programVersion"),  # the last is near the top of a MuseScore file
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
    )
    root, unread_bytes, is_started = None, 0, False
    try:
        while chunk := file.read(_CHUNK_BYTES):
            parser.feed(chunk if is_started else _LEADING_SPACE.sub(rb"\1", chunk))
            is_started = is_started or not chunk.isspace()
            unread_bytes += len(chunk)
            for _, element in parser.read_events():
                assert isinstance(element, Element)
                root = _checked_root(element.getroottree().getroot()) if root is None else root
                parent = element.getparent()
                is_bar = element.tag == _BAR_TAGS[root.tag]
                if is_bar and parent is not None and parent.getparent() is root:
                    yield root, parent, element
                    unread_bytes = 0
            if unread_bytes > _LARGEST_BAR_BYTES:
                raise MusiclibError("It holds too much XML without the end of a bar.")
    except etree.XMLSyntaxError as error:
        if "encoding" in error.msg.lower():
            raise MusiclibError(
                f"Line {error.lineno} is not in the encoding that the file declares; "
                "save it again as UTF-8."
            ) from error
        raise MusiclibError(f"Its XML is malformed at line {error.lineno}.") from error
    try:
        _checked_root(parser.close())
    except etree.XMLSyntaxError as error:
        raise MusiclibError("Its XML is cut short; save or download it again.") from error


def _checked_root(root: Element) -> Element:
    if root.tag not in _BAR_TAGS:
        other_kind = "It is XML of another kind, not a MusicXML score."
        raise MusiclibError(_OTHER_ROOTS.get(root.tag, other_kind))
    return root


def _text(element: Element, path: str) -> str:
    return one_line(element.findtext(path) or "")


def _title(root: Element) -> str:
    titles = dict.fromkeys(_text(root, path) for path in ("work/work-title", "movement-title"))
    named = ": ".join(title for title in titles if title not in _PLACEHOLDER_TITLES)
    return named or _text(root, "credit[credit-type='title']/credit-words")
