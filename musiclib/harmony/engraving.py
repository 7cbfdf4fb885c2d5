"""Sheet music with labels, such as Roman numerals under it and chord symbols above."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from lxml import etree

from musiclib.errors import MusiclibError
from musiclib.files import installed_folder
from musiclib.harmony.analysis.analyse import Beat
from musiclib.harmony.numerals import printed
from musiclib.limits import COMMAND_LIMITS, MEGABYTE, Limits
from musiclib.score.io.engrave import _OPTIONS, _TOOLKIT_IN_USE, _first_page, _toolkit
from musiclib.score.io.musicxml_writer import musicxml_chunks
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import spell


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
        Whether chord symbols stand above the music too.

    Returns
    -------
    list of Label
    """
    labels, key, symbol = [], None, ""
    for beat in changes:
        if not beat.chord:
            continue
        tonic = printed(spell(beat.key.tonic_fifths))
        opening = f"{tonic.lower() if beat.key.mode == 'minor' else tonic}: " * (beat.key != key)
        labels.append(Label(beat.onset_quarters, opening + printed(beat.chord.numeral)))
        if with_symbols and beat.chord.symbol != symbol:
            labels.append(Label(beat.onset_quarters, printed(beat.chord.symbol), above=True))
        key, symbol = beat.key, beat.chord.symbol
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
    edges = np.append(score.bar_starts_quarters().clip(0), max(score.length_quarters, 0))
    opening_bar = 0 if score.pickup_quarters else 1
    bars = bars or range(opening_bar, opening_bar + len(edges))
    first, stop = np.clip([bars.start - opening_bar, bars.stop - opening_bar], 0, len(edges) - 1)
    excerpt = _excerpt(score, edges[first], edges[stop])
    if not len(excerpt):
        raise MusiclibError("There are no notes to write.")
    limits = replace(limits, score_bytes=min(limits.score_bytes, MEGABYTE))
    musicxml = b"".join(musicxml_chunks(_first_page(excerpt), limits, with_names=False))
    root = etree.fromstring(musicxml)
    for part in root.iter("part"):
        for number, measure in enumerate(part, opening_bar + first):
            measure.set("number", str(number))
    _add_labels(root, labels, edges[first : stop + 1])
    with _TOOLKIT_IN_USE:
        toolkit = _toolkit()
        toolkit.setResourcePath(str(installed_folder("verovio") / "data"))
        toolkit.setOptions(_OPTIONS | {"pageWidth": width})
        if not toolkit.loadData(etree.tostring(root, encoding="unicode")):
            _toolkit.cache_clear()
            raise MusiclibError("This music cannot be shown as sheet music.")
        return toolkit.renderToSVG(1)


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
        etree.SubElement(etree.SubElement(harmony, "root"), "root-step", text=label.text).text = "C"
        etree.SubElement(harmony, "kind").text = "major"
        etree.SubElement(harmony, "offset").text = str(offset)
        measure = parts[0 if label.above else -1][bar]
        next(measure.iter("note")).addprevious(harmony)
