"""Reading the text notations, ABC and kern."""

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.sheet import Sheet


def read_text(content: bytes, limits: Limits) -> list[Sheet]:
    raise MusiclibError("It is not MusicXML, MIDI, kern, ABC or a song image.")
