"""Sheet music with labels, such as Roman numerals under it and chord symbols above."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from lxml import etree

from musiclib.errors import MusiclibError
from musiclib.harmony.analysis.analyse import Beat
from musiclib.harmony.numerals import printed
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io.engrave import draw_musicxml, page_musicxml
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import spell

# Verovio spaces labels for Times, and a browser's font may be wider.
_GAP = "\u00a0" * 2


@dataclass(frozen=True)
class Label:
    """Text at a time, under the lowest staff or ``above`` the highest."""

    onset_quarters: float
    text: str
    above: bool = False


def chord_labels(changes: Iterable[Beat], *, with_symbols: bool = True) -> list[Label]:
    """Label chords as an analyst does: numerals below, each key named where it begins.

    Parameters
    ----------
    changes : iterable of Beat
        The beats to label, such as ``HarmonicAnalysis.changes()``.
    with_symbols : bool
        Whether chord symbols stand above the music too. They leave the bass to the numerals.

    Returns
    -------
    list of Label
    """
    labels, key, latest = [], None, ""
    for beat in changes:
        if not beat.chord:
            continue
        tonic = printed(spell(beat.key.tonic_fifths))
        opening = f"{tonic.lower() if beat.key.mode == 'minor' else tonic}: " * (beat.key != key)
        labels.append(Label(beat.onset_quarters, opening + printed(beat.chord.numeral)))
        is_six_four = beat.chord.quality == "cadential six-four"
        symbol = beat.chord.symbol if is_six_four else beat.chord.name
        if with_symbols and symbol != latest:
            labels.append(Label(beat.onset_quarters, printed(symbol), above=True))
        key, latest = beat.key, symbol
    return labels


def engrave_labelled(
    score: Score,
    labels: Iterable[Label],
    *,
    bars: range | None = None,
    width: int = 2400,
    limits: Limits = COMMAND_LIMITS,
) -> str:
    """Draw up to a page of a score as sheet music, with labels.

    Parameters
    ----------
    score : Score
    labels : iterable of Label
        Those that fall outside the page are left out.
    bars : range, optional
        The bars to draw, numbered as in print. By default the page starts with the piece.
    width : int
        In tenths of a millimetre.
    limits : Limits

    Returns
    -------
    str
        An SVG picture.

    Examples
    --------
    >>> "V⁷" in engrave_labelled(Score.from_notes([(0, 4, 67)]), [Label(2, "V⁷")])
    True
    """
    if not len(score):
        raise MusiclibError("There are no notes to write.")
    edges = np.append(score.bar_starts_quarters().clip(0), score.length_quarters)
    opening_bar = 0 if score.pickup_quarters else 1
    bars = bars or range(opening_bar, opening_bar + len(edges))
    first, stop = np.clip([bars.start - opening_bar, bars.stop - opening_bar], 0, len(edges) - 1)
    root = etree.fromstring(page_musicxml(_excerpt(score, edges[first], edges[stop]), limits))
    for part in root.iter("part"):
        for number, measure in enumerate(part, opening_bar + first):
            measure.set("number", str(number))
    _add_labels(root, labels, edges[first : stop + 1])
    return draw_musicxml(etree.tostring(root, encoding="utf-8"), width)


def _excerpt(score: Score, start_quarters: float, end_quarters: float) -> Score:
    """The music from a barline on, moved to time 0, with held notes cut at both ends."""
    notes = score.until(end_quarters)
    notes = notes.select(notes.end_quarters > start_quarters + EPSILON_QUARTERS)
    if not start_quarters:
        return notes

    def moved(changes: tuple, field: str) -> tuple:
        """The one in force at the start, and those after it."""
        times = np.array([getattr(each, field) for each in changes]) - start_quarters
        first = max(int(np.searchsorted(times, EPSILON_QUARTERS)) - 1, 0)
        pairs = zip(changes[first:], times[first:].clip(0).tolist(), strict=True)
        return tuple(replace(each, **{field: time}) for each, time in pairs)

    onset = (notes.onset_quarters - start_quarters).clip(0)
    return replace(
        notes,
        onset_quarters=onset,
        duration_quarters=notes.end_quarters - start_quarters - onset,
        bar_runs=moved(score.bar_runs, "downbeat_quarters"),
        tempos=moved(score.tempos, "start_quarters"),
        key_signatures=moved(score.key_signatures, "start_quarters"),
    )


def _add_labels(root: etree._Element, labels: Iterable[Label], edges_quarters: np.ndarray) -> None:
    """Put each label at the head of its bar, as a ``<harmony>`` with an offset."""
    parts = [list(part) for part in root.iter("part")]
    divisions = int(root.findtext("part/measure/attributes/divisions") or 1)
    for label in labels:
        bar = int(np.searchsorted(edges_quarters, label.onset_quarters + EPSILON_QUARTERS)) - 1
        if not 0 <= bar < min(len(parts[0]), len(edges_quarters) - 1):
            continue
        harmony = etree.Element("harmony", placement="above" if label.above else "below")
        offset = round((label.onset_quarters - edges_quarters[bar]) * divisions)
        # Verovio reads no <function>, but shows the text that stands in for a root.
        root_step = etree.SubElement(etree.SubElement(harmony, "root"), "root-step")
        root_step.text = "C"
        root_step.set("text", label.text + _GAP)
        etree.SubElement(harmony, "kind").text = "major"
        etree.SubElement(harmony, "offset").text = str(offset)
        measure = parts[0 if label.above else -1][bar]
        next(measure.iter("note")).addprevious(harmony)
