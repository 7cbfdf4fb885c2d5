"""The values of ABC's information fields: key, meter, note length, tempo and order of parts."""

import re

from musiclib.errors import MusiclibError
from musiclib.score.theory import LETTERS_BY_FIFTHS, Key, Meter, Mode, signature_alterations

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

# Each mode's signature against the major key on the same tonic, in sharps.
_MODES = {"maj": 0, "ion": 0, "lyd": 1, "mix": -1, "dor": -2, "m": -3, "min": -3, "aeo": -3}
_MODES |= {"phr": -4, "loc": -5}
_KEY = re.compile(r"\s*([A-G])([#b]?)\s*((?i:maj|ion|lyd|mix|dor|min|aeo|phr|loc|m(?![a-z])))?")
_MOST_PARTS = 1000


def parse_key(text: str) -> tuple[int, Key | None] | None:
    """The signature's sharps, and the key if the field names a mode. None if it sets only a clef.

    Writers put ``K:G`` on tunes in E minor, so a bare letter gives the signature alone.
    """
    if re.match(r"\s*(none|HP|Hp)", text):
        return 0 if "none" in text else 2, None
    if not (match := _KEY.match(text)):
        return None
    letter, accidental, mode_name = match.groups()
    fifths = LETTERS_BY_FIFTHS.index(letter) - 1 + {"#": 7, "b": -7, "": 0}[accidental]
    flattening = _MODES[(mode_name or "maj").lower()]
    mode: Mode = "minor" if flattening < -1 else "major"
    key = Key.on(fifths * 7 % 12, mode, near_sharps=fifths + flattening) if mode_name else None
    return fifths + flattening, key


def parse_alterations(sharps: int, key_field: str) -> dict[str, int]:
    """Semitones added to each letter, with any accidentals that the field lists."""
    alterations = signature_alterations(0 if " exp" in key_field else sharps)
    for accidental, letter in re.findall(r"(?<![a-z]{4})(\^\^?|__?|=)([A-Ga-g])", key_field):
        alterations[letter.upper()] = ACCIDENTALS[accidental]
    return alterations


def parse_transposition(text: str) -> int | None:
    """The semitones from written to sounding pitch, if a key or voice field sets them."""
    found = [
        (re.search(r"\btranspose=([+-]?\d{1,2})", text), 1),
        (re.search(r"\boctave=([+-]?\d)", text), 12),
        (re.search(r"(?:treble|bass|alto|tenor)\d?([+-]8)", text), 12 / 8),
    ]
    moves = [round(int(match[1]) * semitones) for match, semitones in found if match]
    return sum(moves) if moves else None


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
    """One letter for each part played: ``A(BC)2`` is ``ABCBC``. Free text gives none."""
    order = re.sub(r"[.\s]", "", text)
    if not re.fullmatch(r"[A-Z()\d]+", order):
        return ""
    while match := re.search(r"([A-Z])(\d+)|\(([A-Z]*)\)(\d*)", order):
        parts, times = match[1] or match[3], int(match[2] or match[4] or 1)
        if len(order) + len(parts) * times > _MOST_PARTS:
            raise MusiclibError(f"It plays more than {_MOST_PARTS} parts.")
        order = order[: match.start()] + parts * times + order[match.end() :]
    return order
