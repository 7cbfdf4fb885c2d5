"""A score as the bytes of a file."""

import io
import zipfile
from collections.abc import Iterable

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
    program: int | None = None,
    limits: Limits = COMMAND_LIMITS,
) -> bytes:
    """Write a score as a picture or as notation, at the pitch given.

    Parameters
    ----------
    score : Score
    suffix : str
        One of ``WRITTEN_SUFFIXES``.
    polyphonic, enlarged : bool
        For a PNG: draw every voice; draw each cell as a large square.
    program : int, optional
        A MIDI file's General MIDI instrument. Without it, each part keeps its own.
    limits : Limits
        Bounds what is written.

    Returns
    -------
    bytes

    Examples
    --------
    >>> score_bytes(Score.from_notes([(0, 1, 60)]), ".mid")[:4]
    b'MThd'
    """
    if not len(score):
        raise MusiclibError("There are no notes to write.")
    if suffix == ".png":
        from musiclib.score.image.song import song_image

        return song_image(score, polyphonic=polyphonic, limits=limits).png(enlarged=enlarged)
    if suffix in (".mid", ".midi"):
        from musiclib.score.io.midi.writer import midi_bytes

        return midi_bytes(score, program=program)
    if suffix not in WRITTEN_SUFFIXES:
        raise MusiclibError(f"A score's suffix is one of {', '.join(WRITTEN_SUFFIXES)}.")
    from musiclib.score.io.musicxml.writer import musicxml_chunks

    file = io.BytesIO()
    if suffix == ".mxl":
        _write_archive(file, musicxml_chunks(score, limits))
    else:
        file.writelines(musicxml_chunks(score, limits))
    return file.getvalue()


def _write_archive(file: io.BytesIO, musicxml: Iterable[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        archive.writestr(zipfile.ZipInfo("META-INF/container.xml"), _CONTAINER)
        with archive.open("score.musicxml", "w") as member:
            member.writelines(musicxml)
