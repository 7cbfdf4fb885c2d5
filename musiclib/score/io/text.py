"""The text of ABC, kern and MIDI files, and the titles and names in any format."""

import html
import re
import unicodedata

_UNICODE, _WESTERN = ("utf_8", "utf_16"), ("cp1252", "latin_1")


def decoded(content: bytes, *, declared: str = "") -> str:
    """The text, in Unicode, in a code page that the file has ``declared``, or else as Western.

    Other code pages are not guessed: from a title's few letters, detectors misread many Western
    ones. Their letters come out wrong, but never stop the reading.
    """
    if content.isascii():  # as most files are, which saves an import that takes longer than they do
        return content.decode()
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import iana_name

    code_page = iana_name(declared, strict=False)
    preferred = [*_UNICODE, *[code_page] * (code_page not in ("", *_WESTERN)), *_WESTERN]
    readings = from_bytes(content, threshold=1000, cp_isolation=preferred)
    return str(min(readings, key=lambda each: preferred.index(each.encoding), default=""))


def one_line(text: str) -> str:
    """A title or a name with single spaces, and with the accents that macOS keeps apart joined."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def plain_text(text: str) -> str:
    """As ``one_line``, with entities such as ``&eacute;`` as their letters."""
    return one_line(re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text))
