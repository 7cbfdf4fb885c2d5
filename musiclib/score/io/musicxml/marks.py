"""MusicXML's marks between the notes: repeats, endings, jumps, tempos and dynamics."""

import re

from musiclib.score.io.musicxml.notes import Element, velocity
from musiclib.score.io.sheet import (
    DYNAMIC_VELOCITIES,
    Bar,
    Sheet,
    Sign,
    passes_in_words,
    signs_in_words,
)
from musiclib.score.theory import NOTE_VALUE_QUARTERS

_SOUND_SIGNS = {
    "segno": Sign.SEGNO,
    "coda": Sign.CODA,
    "tocoda": Sign.TO_CODA,
    "fine": Sign.FINE,
    "dacapo": Sign.DA_CAPO,
    "dalsegno": Sign.DAL_SEGNO,
}


def read_barline(barline: Element, sheet: Sheet, index: int, time: float) -> None:
    """Take in a barline that stands ``time`` quarters into the bar at ``index``."""
    for mark in barline:
        if mark.tag == "repeat" and mark.get("direction") == "forward":
            at_end = time > 0 and barline.get("location") == "right"
            sheet.bar(index + at_end).starts_repeat = True
        elif mark.tag == "repeat":
            at_start = barline.get("location") == "left" and index > 0
            closing = sheet.bar(index - at_start)
            times = max(1, int(mark.get("times") or 2))
            closing.repeat_times = max(closing.repeat_times, times)
            closing.repeats_after_jump |= mark.get("after-jump") == "yes"
        elif mark.tag == "ending" and mark.get("type") == "start":
            passes = passes_in_words(mark.get("number", ""))
            sheet.bar(index).starts_ending = max(passes, passes_in_words(mark.text or ""), key=len)
        elif mark.tag == "ending":
            sheet.bar(index).stops_ending = True
        elif mark.tag in ("segno", "coda"):
            at_end = barline.get("location", "right") == "right"
            sheet.bar(index + at_end).signs |= _SOUND_SIGNS[mark.tag]


def read_direction(
    direction: Element, sheet: Sheet, index: int, time: float, instrument: int
) -> None:
    """Take in a ``<direction>`` or a ``<sound>``, placed as for ``read_barline``."""
    bar, is_marked = sheet.bar(index), False
    for mark in direction.iter():  # quicker than asking for six tags
        tag = mark.tag
        if tag == "words":
            if signs := signs_in_words(mark.text or ""):
                bar.signs |= signs
        elif tag == "segno":
            bar.signs |= Sign.SEGNO
        elif tag == "coda":
            bar.signs |= Sign.TO_CODA if time else Sign.CODA
        elif tag == "dynamics":
            is_marked = True
            level = DYNAMIC_VELOCITIES.get(mark[0].tag, 0) if len(mark) else 0
            sheet.set_dynamic(instrument, index, time, level)
        elif tag == "metronome":
            beat = NOTE_VALUE_QUARTERS.get(mark.findtext("beat-unit") or "", 0)
            dotted = 1 if mark.find("beat-unit-dot") is None else 1.5
            _set_tempo(bar, time, mark.findtext("per-minute"), beat * dotted)
        elif tag == "sound":
            _set_tempo(bar, time, mark.get("tempo"), 1)
            # The level given with a sforzando is for one note, and must not stay in force.
            if not is_marked and (percent := mark.get("dynamics")):
                sheet.set_dynamic(instrument, index, time, velocity(percent))
            for name, value in mark.items():
                if name in _SOUND_SIGNS and value != "no":
                    bar.signs |= _SOUND_SIGNS[name]
            bar.segno_name = mark.get("segno", bar.segno_name)
            bar.dal_segno_name = mark.get("dalsegno", bar.dal_segno_name)


def _set_tempo(bar: Bar, time: float, beats_per_minute: str | None, beat_quarters: float) -> None:
    if beats_per_minute and (number := re.search(r"\d+(\.\d+)?", beats_per_minute)):
        bar.set_tempo(time, float(number[0]) * beat_quarters)
