"""Sheet music, drawn by Verovio from our own MusicXML."""

import threading
from dataclasses import replace
from functools import cache
from typing import Any

from musiclib.errors import MusiclibError
from musiclib.files import installed_folder
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io.write import score_bytes
from musiclib.score.model import Score

_MOST_NOTES = 1200  # about a page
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
    """Up to a page of the score, as SVG. ``width`` is in tenths of a millimetre."""
    if len(score) > _MOST_NOTES:
        score = score.select(score.onset_quarters <= score.onset_quarters[_MOST_NOTES])
    # A held note could otherwise stretch the page over any number of empty bars.
    unnamed = replace(score.first_bars(128), part_names=("",) * len(score.part_names))
    musicxml = score_bytes(unnamed, ".musicxml", limits=limits).decode()
    with _TOOLKIT_IN_USE:
        toolkit = _toolkit()
        toolkit.setResourcePath(str(installed_folder("verovio") / "data"))
        toolkit.setOptions(_OPTIONS | {"pageWidth": width})
        if not toolkit.loadData(musicxml):
            _toolkit.cache_clear()  # it can crash if used after a failed load
            raise MusiclibError("This music cannot be shown as sheet music.")
        return toolkit.renderToSVG(1)


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit(False)
