"""Finding the tunes in ABC text, which is often pasted from an email or a web page."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from musiclib.score.io.text import plain_text

_FIELD = re.compile(r"\s*([A-Za-z+])\s?:(?![|:]|//)(.*)")
_DIRECTIVE = re.compile(r"%%(MIDI\b.*|propagate-accidentals.*)")
_COMMENT = re.compile(r"(?<!\\)%.*")
_TYPOGRAPHY = str.maketrans("“”„″’–—", '""""\'--')
_ANNOTATION = re.compile(r'("[^"]*"|![^!|\s]+!|\+[^+|\s]+\+|\[[A-Za-z]:[^\]]{0,300}\])')
# Letters with no meaning in a tune. Older programs wrote k before a note for an accent.
_NOT_MUSIC = re.compile(r"[h-jl-twIKNQUVWY@\xc0-\U0010ffff]|k(?![A-Ga-g^_=\[({])")
_ACCENTS = dict(
    zip("`'^~\"cuvH", "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b", strict=True)
)
_LIGATURES = {"ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "AA": "Å", "aa": "å"}
_LIGATURES |= {"/O": "Ø", "/o": "ø", "oA": "Å", "oa": "å", "\\": "\\", "%": "%", "&": "&"}
_ESCAPE = re.compile(
    rf"\\(?:u([0-9a-fA-F]{{4}})|({'|'.join(map(re.escape, _LIGATURES))})"
    r"""|([`'^~"cuvH])\{?([A-Za-z])\}?)"""
)


class Line(NamedTuple):
    """A field, with its letter as ``name``, or a line of music, with none."""

    number: int
    name: str
    text: str


def tunes(text: str) -> Iterator[list[Line]]:
    """Yield the fields and music of each tune, after the file's own header, which may be empty.

    The standard ends a tune at a blank line, but people also leave one between strains. So a later
    paragraph belongs to the tune if it holds music, and starts another if it holds a header.
    """
    if re.search(r"^>[> ]*K:", text, re.M):  # quoted in a reply
        text = re.sub(r"(?m)^>[> ]*", "", text)
    tune: list[Line] = []
    is_file_header, has_key, has_number = True, False, False
    for lines, after_blank in _blocks(text):
        names = {line.name for line in lines}
        header = {line.name for line in lines[: _first_music(lines)]}
        is_apart = after_blank or not has_number
        is_new = "X" in names or ("K" in header and (is_file_header or "T" in header) and is_apart)
        is_new |= after_blank and has_key and {"K", "M", "L"} <= header and not header & {"V", "P"}
        if is_new and ("X" in names or has_key or is_file_header):
            yield tune
            tune, is_file_header, has_key, has_number = [], False, False, "X" in names
        if not (has_key and after_blank) or "" in names or names <= set("KMLQPVIw"):
            tune += lines
        has_key |= "K" in names
    yield tune


def _first_music(lines: list[Line]) -> int:
    return next((index for index, line in enumerate(lines) if not line.name), len(lines))


def _blocks(text: str) -> Iterator[tuple[list[Line], bool]]:
    """Paragraphs, cut again before each ``X:`` and ``T:`` that could start a tune, less prose."""
    numbered = _outside_text_blocks(text)
    symbols = "".join(re.findall(r"(?m)^U: *([H-Wh-w]) *=", text))  # the file's own decorations
    for is_blank, paragraph in groupby(numbered, lambda each: not each[1].strip()):
        if is_blank:
            continue
        block: list[Line] = []
        after_blank, has_key, has_music = True, False, False
        for number, written in paragraph:
            if not (line := _line(number, written, symbols, needs_bar=not (has_key or has_music))):
                continue
            if block and (line.name == "X" or (line.name == "T" and has_music)):
                yield block, after_blank
                block, after_blank, has_music = [], False, False
            block.append(line)
            has_key |= line.name == "K"
            has_music |= not line.name
        yield block, after_blank


def _outside_text_blocks(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines, less those from a directive such as ``%%begintext`` to its end."""
    in_block = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(("%%begin", "%%end", "X:")):
            in_block = line.startswith("%%begin")
        if not in_block:
            yield number, line


def _line(number: int, text: str, symbols: str, *, needs_bar: bool) -> Line | None:
    if "%" in text:
        if directive := _DIRECTIVE.match(text):
            return Line(number, "I", directive[1])
        text = _COMMENT.sub("", text)
    if field := _FIELD.match(text):
        return Line(number, field[1], field[2].strip())
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if _NOT_MUSIC.search(text):
        text = _without_prose(text, symbols)
    is_music = "|" in text or text.lstrip().startswith("[") if needs_bar else text.strip()
    return Line(number, "", text) if is_music else None


def _without_prose(line: str, symbols: str) -> str:
    """The music in a line, with any words beside it put in quotes, so that they are not played."""

    def oddities(text: str) -> int:
        return sum(letter not in symbols for letter in _NOT_MUSIC.findall(text))

    def is_prose(text: str, *, least: int) -> bool:
        words = [word for word in re.split(r"[\s|]+", text) if any(map(str.isalpha, word))]
        is_wordy = oddities(text) >= max(least, 0.15 * sum(map(str.isalpha, text)))
        return is_wordy and 2 * sum(oddities(word) > 0 for word in words) > len(words)

    def quoted(bar: re.Match[str]) -> str:
        is_after_the_end = bar.string.endswith((":|", "|]", "||"), 0, bar.start())
        if is_prose(bar[0], least=1 if is_after_the_end and bar.end() == len(bar.string) else 2):
            return '"{}"'.format(bar[0].replace('"', ""))
        return re.sub(r"\S+", lambda w: f'"{w[0]}"' if is_prose(w[0], least=2) else w[0], bar[0])

    pieces = _ANNOTATION.split(line)
    bare = " ".join(pieces[::2])
    if not oddities(bare):
        return line
    if is_prose(bare, least=1) and not re.search(r":\||\|[]|:]|[|\\]\s*$", bare):
        return ""
    pieces[::2] = (re.sub(r"[^|\]:]+", quoted, piece) for piece in pieces[::2])
    return "".join(pieces)


def field_text(text: str) -> str:
    r"""A text field with its accents: ``\'e``, ``\u00e9`` and ``&eacute;`` are all é."""

    def character(escape: re.Match[str]) -> str:
        code, ligature, accent, letter = escape.groups()
        if code:
            return chr(int(code, 16)).encode(errors="replace").decode()
        return _LIGATURES[ligature] if ligature else letter + _ACCENTS[accent]

    return plain_text(_ESCAPE.sub(character, text))
