"""Sheet music, drawn by Verovio from our own MusicXML."""

import threading
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import installed_folder
from musiclib.limits import COMMAND_LIMITS, MEGABYTE, Limits
from musiclib.score.io.musicxml.writer import musicxml_chunks
from musiclib.score.model import Score
from musiclib.score.notation.reduction import in_two_voices
from musiclib.score.notes import EPSILON_QUARTERS, UNSPELLED

_MOST_SYMBOLS, _MOST_BARS = 1500, 128  # about a page
_MOST_WRITTEN_LEVELS = 8  # unspelled notes with more velocities than this were played
_OPTIONS = {
    "adjustPageHeight": True,
    "pageHeight": 60_000,
    "header": "none",
    "footer": "none",
    "svgViewBox": True,
    "xmlIdSeed": 1,
    "pageMarginTop": 20,
    "pageMarginBottom": 20,
}
_TOOLKIT_IN_USE = threading.Lock()


def engrave(score: Score, *, width: int = 2400, limits: Limits = COMMAND_LIMITS) -> str:
    """Draw up to a page of a score as sheet music.

    A played MIDI part is shown in at most two voices a staff, which shortens some held notes.

    Parameters
    ----------
    score : Score
    width : int
        In tenths of a millimetre.
    limits : Limits
        Bounds the notation, which is never more than a page.

    Returns
    -------
    str
        An SVG picture.

    Examples
    --------
    >>> engrave(Score.from_notes([(0, 1, 60), (1, 1, 64)])).count('class="note"')
    2
    """
    return draw_musicxml(page_musicxml(score, limits), width)


def page_musicxml(score: Score, limits: Limits) -> bytes:
    """The MusicXML of the page that ``engrave`` draws."""
    if not len(score):
        raise MusiclibError("There are no notes to write.")
    limits = replace(limits, score_bytes=min(limits.score_bytes, MEGABYTE))
    page = _first_page(score)
    if np.all(page.spelling == UNSPELLED) and len(np.unique(page.velocity)) > _MOST_WRITTEN_LEVELS:
        page = in_two_voices(page)
    return b"".join(musicxml_chunks(page, limits, with_names=False))


def draw_musicxml(musicxml: bytes, width: int) -> str:
    """Our own MusicXML as an SVG picture, ``width`` tenths of a millimetre wide."""
    with _TOOLKIT_IN_USE:
        toolkit = _toolkit()
        toolkit.setResourcePath(str(installed_folder("verovio") / "data"))
        toolkit.setOptions(_OPTIONS | {"pageWidth": width})
        if not toolkit.loadData(musicxml.decode()):
            _toolkit.cache_clear()  # it can crash if used after a failed load
            raise MusiclibError("This music cannot be shown as sheet music.")
        return toolkit.renderToSVG(1)


def _first_page(score: Score) -> Score:
    """The opening bars, up to a page's worth of notes, ties and rests."""
    opening = score.select(np.arange(min(len(score), 2 * _MOST_SYMBOLS))).first_bars(_MOST_BARS)
    if not len(opening):
        raise MusiclibError(f"Nothing sounds in its first {_MOST_BARS} bars.")
    bar_ends = np.append(opening.bar_starts_quarters()[1:], np.inf)
    begun = np.searchsorted(opening.onset_quarters, bar_ends - EPSILON_QUARTERS)
    ended = np.searchsorted(np.sort(opening.end_quarters), bar_ends + EPSILON_QUARTERS)
    symbols = begun + np.cumsum(begun - ended + len(np.unique(opening.part)))
    bars = max(np.searchsorted(symbols, _MOST_SYMBOLS), np.argmax(begun > 0) + 1)
    opening = opening.first_bars(int(bars))
    return opening.select(np.arange(min(len(opening), _MOST_SYMBOLS)))


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit(False)
