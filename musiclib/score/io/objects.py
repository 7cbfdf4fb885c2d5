"""Taking scores from music21 and pretty_midi, through the files that both sides know."""

import io
from typing import Any

from musiclib.errors import MusiclibError


def object_bytes(music: Any) -> bytes:
    """A music21 stream as MusicXML, or a ``PrettyMIDI`` as MIDI."""
    libraries = {each.__module__.partition(".")[0] for each in type(music).__mro__}
    if "pretty_midi" in libraries and hasattr(music, "write"):
        file = io.BytesIO()
        music.write(file)
        return file.getvalue()
    if "music21" not in libraries:
        raise MusiclibError(
            f"A score is read from a path, a music21 stream or a PrettyMIDI, "
            f"not from a {type(music).__name__}."
        )
    import music21

    if isinstance(music, music21.stream.Opus) and music.scores:
        music = music.scores[0]
    try:
        return music21.musicxml.m21ToXml.GeneralObjectExporter(music).parse()
    except music21.Music21Exception as error:
        raise MusiclibError(f"music21 cannot write this as notation: {error}") from error
