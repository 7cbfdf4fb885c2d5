"""A score as the bytes of a file."""

import io
import zipfile

from musiclib.errors import MusiclibError
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.model import Score

WRITTEN_SUFFIXES = (".png", ".mid", ".midi", ".musicxml", ".xml", ".mxl")

_CONTAINER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'
)


def score_bytes(
    score: Score,
    suffix: str,
    *,
    polyphonic: bool = False,
    enlarged: bool = False,
    program: int = 0,
    limits: Limits = COMMAND_LIMITS,
) -> bytes:
    """The score, at the pitch given, in the format that ``suffix`` names.

    ``polyphonic`` keeps every voice in a PNG; ``program`` is a MIDI file's instrument.
    """
    if not len(score):
        raise MusiclibError("There are no notes to write.")
    if suffix == ".png":
        from musiclib.score.image.song import song_image

        return song_image(score, polyphonic=polyphonic, limits=limits).png(enlarged=enlarged)
    if suffix in (".mid", ".midi"):
        from musiclib.score.io.midi_writer import midi_bytes

        return midi_bytes(score, program=program)
    if suffix not in WRITTEN_SUFFIXES:
        raise MusiclibError(f"A score's suffix is one of {', '.join(WRITTEN_SUFFIXES)}.")
    from musiclib.score.io.musicxml_writer import musicxml_bytes

    return _zipped(musicxml_bytes(score)) if suffix == ".mxl" else musicxml_bytes(score)


def _zipped(musicxml: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        archive.writestr(zipfile.ZipInfo("META-INF/container.xml"), _CONTAINER)
        archive.writestr(zipfile.ZipInfo("score.musicxml"), musicxml, zipfile.ZIP_DEFLATED)
    return file.getvalue()
