"""A score in the forms that a notebook's other tools take: Jupyter, music21 and pretty_midi.

These are the bodies of three of ``Score``'s methods, which import this module when they are called.
That is the one import that runs upwards: the methods must be on the score, and need its writers.
"""

import io
from base64 import b64encode
from html import escape
from typing import Any

from musiclib.convert import file_bytes
from musiclib.errors import MusiclibError
from musiclib.score.io.engrave import engrave
from musiclib.score.io.write import score_bytes
from musiclib.score.model import Score

_BARS = 33  # a tune of the usual length, with its pickup
_LONGEST_S = 90


def music21_score(score: Score) -> Any:
    """A ``music21.stream.Score``."""
    import music21

    return music21.converter.parseData(score_bytes(score, ".musicxml"), format="musicxml")


def pretty_midi_object(score: Score) -> Any:
    """A ``pretty_midi.PrettyMIDI``."""
    import pretty_midi

    return pretty_midi.PrettyMIDI(io.BytesIO(score_bytes(score, ".mid")), charset="utf-8")


def score_html(score: Score) -> str:
    """The opening as notation with a player, in HTML that needs nothing outside itself."""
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
