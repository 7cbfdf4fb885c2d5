"""Writing MusicXML."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
from lxml import etree

from musiclib.score.io.musicxml_part import Element
from musiclib.score.io.notation import (
    Grid,
    Symbol,
    bar_grid,
    spelling,
    staves,
    tuplet_span,
    voices_by_bar,
)
from musiclib.score.model import Score
from musiclib.score.theory import NOTE_VALUE_QUARTERS, Key, signature_alterations

_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def musicxml_bytes(score: Score) -> bytes:
    """The score as partwise MusicXML, with repeats written out."""
    root = etree.Element("score-partwise", version="4.0")
    _add(root, "movement-title", _NOT_IN_XML.sub(" ", score.title))
    _add(_add(_add(root, "identification"), "encoding"), "software", "Musiclib")
    part_list = _add(root, "part-list")
    grid = bar_grid(score)
    for number, (name, staff) in enumerate(staves(score), 1):
        entry = _add(part_list, "score-part", id=f"P{number}")
        _add(entry, "part-name", _NOT_IN_XML.sub(" ", name))
        _write_part(_add(root, "part", id=f"P{number}"), staff, grid, with_tempos=number == 1)
    return etree.tostring(
        root, xml_declaration=True, encoding="UTF-8", doctype=_DOCTYPE, pretty_print=True
    )


def _add(parent: Element, tag: str, text: object = None, /, **attributes: str) -> Element:
    element = etree.SubElement(parent, tag, attributes)
    element.text = None if text is None else str(text)
    return element


def _add_group(parent: Element, tag: str, children: dict[str, object]) -> Element:
    group = _add(parent, tag)
    for child, text in children.items():
        _add(group, child, text)
    return group


def _write_part(part: Element, staff: Score, grid: Grid, *, with_tempos: bool) -> None:
    tempos = defaultdict(list)
    for tempo in staff.tempos if with_tempos else ():
        start = grid.ticks(tempo.start_quarters)
        tempos[bisect_right(grid.edges_ticks, start) - 1].append((start, tempo.bpm))
    has_pickup = grid.edges_ticks[0] < 0
    for index, voices in enumerate(voices_by_bar(staff, grid)):
        measure = _add(part, "measure", number=str(index + 1 - has_pickup))
        if has_pickup and index == 0:
            measure.set("implicit", "yes")
        _write_attributes(measure, staff, grid, index)
        bar_start = max(0, grid.edges_ticks[index])
        for start, bpm in tempos[index]:
            _write_tempo(measure, bpm, start - bar_start, shown=start == 0)
        alterations: dict[tuple[str, int], int] = {}
        for number, symbols in enumerate(voices, 1):
            if number > 1:
                _add_group(measure, "backup", {"duration": grid.edges_ticks[index + 1] - bar_start})
            marks = _beams(symbols, grid, index), _brackets(symbols, grid)
            for symbol, beam, bracket in zip(symbols, *marks, strict=True):
                for note in _write_symbol(measure, symbol, number, staff.key, alterations):
                    _write_marks(note, symbol, beam, bracket)
                    beam, bracket = "", ""
    _add_group(measure, "barline", {"bar-style": "light-heavy"})


def _write_attributes(measure: Element, staff: Score, grid: Grid, index: int) -> None:
    meter = grid.meters[index]
    if index and meter == grid.meters[index - 1]:
        return
    attributes = _add(measure, "attributes")
    if index == 0:
        _add(attributes, "divisions", grid.quarter_ticks)
        _add_group(attributes, "key", {"fifths": staff.key.sharps, "mode": staff.key.mode})
    _add_group(attributes, "time", {"beats": meter.numerator, "beat-type": meter.denominator})
    if index == 0:
        sign, line = ("G", 2) if np.median(staff.pitch) > 60 else ("F", 4)
        _add_group(attributes, "clef", {"sign": sign, "line": line})


def _write_tempo(measure: Element, bpm: float, offset_ticks: int, *, shown: bool) -> None:
    if offset_ticks:
        _add_group(measure, "forward", {"duration": offset_ticks})
    holder = _add(measure, "direction", placement="above") if shown else measure
    if shown:
        mark = {"beat-unit": "quarter", "per-minute": round(bpm)}
        _add_group(_add(holder, "direction-type"), "metronome", dict(mark))
    _add(holder, "sound", tempo=f"{bpm:g}")
    if offset_ticks:
        _add_group(measure, "backup", {"duration": offset_ticks})


def _write_symbol(
    measure: Element, symbol: Symbol, voice: int, key: Key, alterations: dict[tuple[str, int], int]
) -> Iterator[Element]:
    """Yield a ``<note>`` for each pitch, or one for a rest. ``alterations`` hold in this bar."""
    for position, pitch in enumerate(symbol.pitches or (None,)):
        note = _add(measure, "note")
        accidental = None
        if position:
            _add(note, "chord")
        if pitch is None:
            _add(note, "rest")
            if voice > 1:
                note.set("print-object", "no")
        else:
            step, alter, octave = spelling(pitch, key)
            _add_group(note, "pitch", {"step": step, "alter": alter, "octave": octave})
            standing = alterations.get((step, octave), signature_alterations(key.sharps)[step])
            if alter != standing and not symbol.tied_from:
                alterations[step, octave], accidental = alter, _ACCIDENTALS[alter]
        _add(note, "duration", symbol.ticks)
        for kind in _ties(symbol):
            _add(note, "tie", type=kind)
        _add(note, "voice", voice)
        if symbol.value:
            _add(note, "type", symbol.value)
        if symbol.dots:
            _add(note, "dot")
        if accidental:
            _add(note, "accidental", accidental)
        if symbol.tuplet > 1:
            ratio = {"actual-notes": symbol.tuplet, "normal-notes": tuplet_span(symbol.tuplet)}
            _add_group(note, "time-modification", dict(ratio))
        yield note


def _write_marks(note: Element, symbol: Symbol, beam: str, bracket: str) -> None:
    if beam:
        _add(note, "beam", beam, number="1")
    if _ties(symbol) or bracket in ("begin", "end"):
        notations = _add(note, "notations")
        for kind in _ties(symbol):
            _add(notations, "tied", type=kind)
        if bracket in ("begin", "end"):
            _add(notations, "tuplet", type="start" if bracket == "begin" else "stop")


def _ties(symbol: Symbol) -> list[str]:
    return ["stop"] * symbol.tied_from + ["start"] * symbol.tied_on if symbol.pitches else []


def _beams(symbols: list[Symbol], grid: Grid, bar: int) -> list[str]:
    """Flagged notes share a beam within a beat, or within a bar of 3/8."""
    meter = grid.meters[bar]
    span = grid.ticks(meter.beat_quarters if meter.beat_quarters >= 1 else meter.bar_quarters)

    def beat(symbol: Symbol) -> int | None:
        flagged = symbol.pitches and NOTE_VALUE_QUARTERS.get(symbol.value, 1) < 1
        return symbol.start_ticks // span if flagged else None

    return _runs(symbols, beat)


def _brackets(symbols: list[Symbol], grid: Grid) -> list[str]:
    """A tuplet's bracket runs until the time is a plain one again."""
    opened_at = 0

    def opening(symbol: Symbol) -> tuple[int, int] | None:
        nonlocal opened_at
        if 16 * symbol.start_ticks % grid.quarter_ticks == 0:
            opened_at = symbol.start_ticks
        return (opened_at, symbol.tuplet) if symbol.tuplet > 1 else None

    return _runs(symbols, opening)


def _runs(symbols: list[Symbol], group_of: Callable[[Symbol], object]) -> list[str]:
    """Where each symbol stands in its group of two or more, in MusicXML's words."""
    marks = []
    for group, members in groupby(symbols, group_of):
        count = len(list(members))
        grouped = group is not None and count > 1
        marks += ["begin", *["continue"] * (count - 2), "end"] if grouped else [""] * count
    return marks
