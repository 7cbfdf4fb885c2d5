"""Telling a file's format by its content, and handing it to that format's reader.

Each reader is imported when it is first needed, so that a command starts quickly.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io.perform import perform
from musiclib.score.io.sheet import Sheet
from musiclib.score.io.text import decoded
from musiclib.score.model import Score

_HEAD_BYTES = 1024
_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]{0,999}<(?!(!doctype )?html)", re.I)
_MIDI = re.compile(rb".{0,153}MThd\0\0\0", re.S)  # RIFF and MacBinary wrappers come first
_OTHER_KINDS = {
    "a PDF; export the score as MusicXML": rb"%PDF",
    "a Sibelius or Finale file; export it as MusicXML": rb"\x0fSIBELIUS|ENIGMA ",
    "a web page; download the score itself": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype )?html",
    "rich text; save it again as plain text": rb"\{\\rtf",
    "a JPEG picture; song images must stay PNG": rb"\xff\xd8\xff",
    "a recording, not a score": rb"(?s)ID3|OggS|fLaC|RIFF....WAVE|....ftyp|\xff[\xf2-\xfb]",
}
_ABC_CHARSET = re.compile(rb"(?:%%|I: ?)abc-charset[ =]+([\w-]{1,20})")
_MOST_BYTES_A_NOTE, _MOST_LINES_A_NOTE = 40, 2  # a far larger text is refused before it is parsed


def load(file: IO[bytes], limits: Limits) -> Sheet | bytes:
    """A seekable file's bytes; or its sheet if it is MusicXML, which is too bulky to hold whole."""
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if not _XML.match(head) or _MIDI.match(head):
        return file.read()
    from musiclib.score.io.musicxml.reader import read_musicxml

    return read_musicxml(file, limits)


def parse(content: Sheet | bytes, limits: Limits) -> Iterable[Score | MusiclibError]:
    """Each piece in what ``load`` returned, unless that is an archive, or what is wrong with it."""
    if isinstance(content, Sheet):
        return [perform(content, limits)]
    if not content or content.isspace():
        raise MusiclibError("It is empty.")
    if content.startswith(b"\x89PNG"):
        from musiclib.score.image.restore import read_png

        return [read_png(content, limits).score()]
    if _MIDI.match(content):
        from musiclib.score.io.midi.reader import read_midi

        return [read_midi(content, limits)]
    for kind, signature in _OTHER_KINDS.items():
        if re.match(signature, content):
            raise MusiclibError(f"It is {kind}.")
    sheets = _parse_text(content, limits)
    return (perform(each, limits) if isinstance(each, Sheet) else each for each in sheets)


def _parse_text(content: bytes, limits: Limits) -> Iterator[Sheet | MusiclibError]:
    from musiclib.score.io.abc.reader import read_abc
    from musiclib.score.io.kern import read_kern

    limits.check_notes(len(content) // _MOST_BYTES_A_NOTE)
    limits.check_notes(max(content.count(b"\n"), content.count(b"\r")) // _MOST_LINES_A_NOTE)
    charset = _ABC_CHARSET.search(content) if b"abc-charset" in content else None
    text = decoded(content, declared=charset[1].decode() if charset else "")
    text = re.sub(r"\r\r?\n|[\r\u2028]", "\n", text)
    text = text.replace("\ufeff", "")  # files that were joined keep their byte order marks
    if re.search(r'^[ \t"]*(\*\*.*)?\*\*kern', text, re.M):
        return read_kern(text, limits)
    if re.search(r"^[ \t\xa0>]*K ?:", text, re.M):
        return read_abc(text, limits)
    if re.search(r"^X ?:", text, re.M):
        raise MusiclibError("It is ABC with no K: line, which must come before the notes.")
    raise MusiclibError("It is not MusicXML, MIDI, kern, ABC or a song image.")
