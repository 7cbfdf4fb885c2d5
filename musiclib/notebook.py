"""A score in a Jupyter notebook: its opening as notation, with a player."""

from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING

from musiclib.convert import file_bytes
from musiclib.errors import MusiclibError
from musiclib.score.io.engrave import engrave

if TYPE_CHECKING:
    from musiclib.score.model import Score

_BARS = 16
_LONGEST_S = 90


def score_html(score: "Score") -> str:
    """HTML that needs nothing outside itself."""
    html = f"<p><code>{escape(repr(score))}</code></p>"
    if not len(score):
        return html
    opening = score.first_sounding_bars(_BARS)
    try:
        svg = b64encode(engrave(opening).encode()).decode()
        html += '<img alt="Sheet music" style="background:white" '
        html += f'src="data:image/svg+xml;base64,{svg}">'
        played = opening.select(opening.seconds(opening.end_quarters) <= _LONGEST_S)
        mp3 = b64encode(file_bytes(played, ".mp3")).decode()
        html += f'<br><audio controls src="data:audio/mpeg;base64,{mp3}"></audio>'
    except MusiclibError as error:
        return f"{html}<p>{escape(str(error))}</p>"
    return html + "<p>The opening only.</p>" * (len(played) < len(score))
