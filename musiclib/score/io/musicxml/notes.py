"""What a MusicXML ``<note>`` says by itself: its pitch, value, ties, loudness and words."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from musiclib.score.io.sheet import TIE_START, TIE_STOP, VELOCITY_A_PERCENT
from musiclib.score.theory import LETTER_FIFTHS, LETTER_SEMITONES, NOTE_VALUE_QUARTERS

Element = etree._Element
Fields = dict[str, Element]  # an element and all within it, by tag; of several, the last

_TIE_FLAGS = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START | TIE_STOP}
_DYNAMIC = re.compile(r"\W*(p{1,4}|f{1,4}|m[pf]|[rs]f{1,2}[zp]?|f[zp]|(de)?cresc|dim\.)\W*")


def children(measure: Element) -> Iterator[tuple[Element, Fields]]:
    """Yield each child with its fields. One walk of a bar is quicker than one for each note."""
    within = measure.iterdescendants()
    child = next(within, None)
    while child is not None:
        fields, following = {child.tag: child}, child.getnext()
        for element in within:
            if element is following:
                break
            fields[element.tag] = element
        yield child, fields
        child = following


@lru_cache(maxsize=1024)
def written_pitch(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """A pitch and its spelling. A microtone goes to the nearest semitone."""
    letter, semitones = (step or "").strip().upper(), math.floor(float(alter or 0) + 0.5)
    pitch = LETTER_SEMITONES[letter] + 12 * int(octave or "") + 12 + semitones
    return pitch, LETTER_FIFTHS[letter] + 7 * semitones


def value_quarters(fields: Fields) -> float:
    """The printed length, with its dots and tuplet; 0 if there is none."""
    if "type" not in fields:
        return 0.0
    quarters = NOTE_VALUE_QUARTERS.get((fields["type"].text or "").strip(), 0.0)
    if "dot" in fields:
        quarters *= 2 - 0.5 ** len(fields["note"].findall("dot"))
    if "actual-notes" in fields and "normal-notes" in fields:
        quarters *= int(fields["normal-notes"].text or 1)
        quarters /= int(fields["actual-notes"].text or 1) or 1
    return quarters


def tie_flags(note: Element) -> int:
    """Its ties, whether they are given as sound or as notation."""
    flags = 0
    for mark in note.iter("tie", "tied"):
        flags |= _TIE_FLAGS.get(mark.get("type", ""), 0)
    return flags


@lru_cache(maxsize=1024)
def velocity(percent: str) -> int:
    """The velocity for a ``dynamics`` attribute, or 0 if that is not a loudness."""
    number = re.match(r"\s*\d{1,3}(\.\d*)?", percent)
    return min(round(float(number[0]) * VELOCITY_A_PERCENT), 127) if number else 0


@lru_cache(maxsize=4096)
def is_syllable(lyric: str) -> bool:
    """Fingerings and dynamics are sometimes typed as lyrics too."""
    return any(map(str.isalpha, lyric)) and not _DYNAMIC.fullmatch(lyric)


def is_whole_bar_rest(fields: Fields) -> bool:
    """Programs give these a full bar's length even in a short bar."""
    return "rest" in fields and fields["rest"].get("measure") == "yes"


def resting_staves(measure: Element) -> set[str | None]:
    """The staves that show a whole bar's rest. Small notes beside one are another player's."""
    return {
        note.findtext("staff")
        for note in measure.iterfind("note[rest]")
        if note.get("print-object") != "no"
        and (note.find("type") is None or note.find("rest[@measure='yes']") is not None)
    }
