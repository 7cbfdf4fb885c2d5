"""Text in the formats that do not state their encoding: ABC, kern and MIDI."""

import html
import re
import unicodedata

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # in order of preference


def decoded(content: bytes) -> str:
    """The text. Letters of another code page come out wrong, but never stop the reading."""
    from charset_normalizer import from_bytes

    readings = from_bytes(content, threshold=1000, cp_isolation=_ENCODINGS)
    return str(min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=""))


def plain_text(text: str) -> str:
    """A title or a name on one line, with entities such as ``&eacute;`` as their letters."""
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    return " ".join(unicodedata.normalize("NFC", text).split())
