"""Passing scores to and from music21 and pretty_midi, through the files that both sides know."""

import io
from typing import TYPE_CHECKING, Any

from musiclib.errors import MusiclibError
from musiclib.score.io.write import score_bytes

if TYPE_CHECKING:
    from musiclib.score.model import Score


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


def music21_score(score: "Score") -> Any:
    """A ``music21.stream.Score``."""
    import music21

    return music21.converter.parseData(score_bytes(score, ".musicxml"), format="musicxml")


def pretty_midi_object(score: "Score") -> Any:
    """A ``pretty_midi.PrettyMIDI``."""
    import pretty_midi

    return pretty_midi.PrettyMIDI(io.BytesIO(score_bytes(score, ".mid")), charset="utf-8")
