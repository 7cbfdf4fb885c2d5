"""The values of ABC's information fields: key, meter, note length, tempo and order of parts."""

import re
from typing import NamedTuple

from musiclib.score.theory import (
    LETTER_FIFTHS,
    MODE_FIFTHS,
    Meter,
    mode_named,
    signature_alterations,
)

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

_CLEFS = "treble|bass|alto|tenor|baritone|soprano|mezzo|perc"
_KEY = re.compile(
    rf"""(?!{_CLEFS}|\w\w+=(?![a-g]\b)|exp)
    (?P<tonic>[A-H])
    (?:(?P<sharp>\ ?[#♯]|[ -]?sharp|is\b)|(?P<flat>b|\ ?♭|[ -]?flat|e?s\b))?
    (?:[ -]*(?P<mode>maj|ion|lyd|mix|dor|min|aeo|phr|loc)[a-z]*
       |(?P<minor>m|\ +m(?!=))(?![a-z]))?""",
    re.VERBOSE | re.I,
)
_SETTING = re.compile(r'(?<!\S)(?!exp)[a-z]+=(?:"[^"]*"|\S*)')
_MOST_PARTS = 1000


class KeyField(NamedTuple):
    """A signature, the mode if it is named, and the semitones added to each letter."""

    sharps: int
    mode: str
    alterations: dict[str, int]


def parse_key(text: str) -> KeyField | None:
    """The key, or None if the field sets only a clef.

    Writers put ``K:G`` on tunes in E minor, so a bare letter gives the signature and no mode.
    """
    sharps, mode = 0, ""
    if match := re.match(r"none|HP|Hp", text):
        sharps = 0 if match[0] == "none" else 2  # the Highland pipes' scale
    elif match := _KEY.match(text):
        mode = "minor" if match["minor"] else mode_named(match["mode"] or "")
        sharps = LETTER_FIFTHS[match["tonic"].upper().replace("H", "B")]
        sharps += 7 * bool(match["sharp"]) - 7 * bool(match["flat"]) - MODE_FIFTHS[mode or "major"]
    else:
        return None
    rest = _SETTING.sub("", text[match.end() :])
    alterations = signature_alterations(0 if re.search(r"\bexp", rest) else sharps)
    for accidental, letter in re.findall(r"(\^\^?|__?|=)([A-Ga-g])", rest):
        alterations[letter.upper()] = ACCIDENTALS[accidental]
    return KeyField(sharps, mode, alterations)


def parse_clef(text: str) -> tuple[bool | None, dict[str, int]]:
    """Whether a clef is for drums (None with no clef), and each transposition set, in semitones."""
    text = re.sub(r'"[^"]*"|\b(name|nm|subname|sname|snm)=\S+', "", text)
    moves = {
        name: int(number) * (12 if name == "octave" else 1)
        for name, number in re.findall(r"\b(transpose|octave)=([+-]?\d\d?)", text)
    }
    if clef := re.search(rf"(?:\b({_CLEFS})|clef=[CFG])\d?([+-](?:8|15))?", text):
        moves["clef"] = {"+8": 12, "-8": -12, "+15": 24, "-15": -24}.get(clef[2], 0)
    return clef and clef[1] == "perc", moves


def parse_part_label(text: str) -> str:
    """The letter that a ``P:`` in the tune names, or ``""`` if it is only a remark."""
    label = re.match(r"(?:(?i:part) +)?([A-Z])(?![\w.]\w|[a-zA-Z]| +(?!part|music)[a-z])", text)
    return label[1] if label else ""


def parse_meter(text: str) -> Meter | None:
    """The meter, or None for free meter."""
    if match := re.search(r"([\d+]+)\)?\s*/\s*(\d+)", text):
        return Meter.if_playable(sum(map(int, re.findall(r"\d+", match[1]))), int(match[2]))
    return {"C": Meter(4, 4), "C|": Meter(2, 2)}.get(text.strip())


def parse_length_quarters(text: str) -> float:
    """The sum of the fractions of a whole note in ``text``."""
    return sum(4 * int(top) / int(bottom) for top, bottom in re.findall(r"(\d+)\s*/\s*(\d+)", text))


def parse_tempo_bpm(text: str, unit_quarters: float) -> float:
    """Quarter notes a minute, or 0 if the field gives only words."""
    beat, _, count = re.sub(r'"[^"]*"', "", text).rpartition("=")
    number = re.search(r"\d+", count)
    # A bare number counts quarters in the players that people use, whatever the unit length.
    default_quarters = unit_quarters if beat.strip() else 1
    return int(number[0]) * (parse_length_quarters(beat) or default_quarters) if number else 0


def parse_part_order(text: str) -> str:
    """One letter for each part played: ``A(BC)2`` is ``ABCBC``. Remarks give none."""
    order = re.sub(r"[.,\s]", "", re.sub(r"\s+[(\[-]*\s*[A-Z]?[a-z].*", "", text))
    if not re.fullmatch(r"[A-Z()\d]+", order):
        return ""
    while match := re.search(r"([A-Z])(\d+)|\(([A-Z]*)\)(\d*)", order):
        parts, times = match[1] or match[3], int(match[2] or match[4] or 1)
        if len(order) + len(parts) * times > _MOST_PARTS:
            raise ValueError(f"plays more than {_MOST_PARTS} parts")
        order = order[: match.start()] + parts * times + order[match.end() :]
    return order
