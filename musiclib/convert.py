"""Turning a score into any kind of file: picture, notation or sound."""

from os import PathLike
from pathlib import PurePath

from musiclib.audio.encode import encode
from musiclib.audio.synth import SAMPLE_RATE, midi_program, sound_blocks
from musiclib.errors import MusiclibError
from musiclib.files import StrPath, check_output, replace_file
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.io.read import read_score
from musiclib.score.io.write import WRITTEN_SUFFIXES, score_bytes
from musiclib.score.model import Score
from musiclib.score.theory import Key

SOUND_SUFFIXES = (".wav", ".mp3")


def output_suffix(path: StrPath) -> str:
    """The suffix of a file to be written, if it names a format."""
    suffix = PurePath(path).suffix.lower()
    if suffix not in WRITTEN_SUFFIXES + SOUND_SUFFIXES:
        raise MusiclibError(f"{path} must end in .png, .mid, .musicxml, .mxl, .wav or .mp3.")
    return suffix


def file_bytes(
    score: Score,
    suffix: str,
    *,
    polyphonic: bool = False,
    enlarged: bool = False,
    instrument: str = "Piano",
    limits: Limits = COMMAND_LIMITS,
) -> bytes:
    """Write a score as the content of a file of any kind, at the pitch given.

    Parameters
    ----------
    score : Score
    suffix : {".png", ".mid", ".musicxml", ".mxl", ".wav", ".mp3"}
    polyphonic, enlarged : bool
        For a PNG: draw every voice, not the melody; draw each cell as a large square.
    instrument : str
        For MIDI and sound; one of ``musiclib.audio.synth.INSTRUMENTS``.
    limits : Limits
        Past these, a ``MusiclibError`` is raised before much time or memory is spent.

    Returns
    -------
    bytes

    Examples
    --------
    >>> file_bytes(Score.from_notes([(0, 1, 60)]), ".wav")[:4]
    b'RIFF'
    """
    if suffix in SOUND_SUFFIXES:
        return encode(
            sound_blocks(score, instrument=instrument, limits=limits), SAMPLE_RATE, suffix
        )
    return score_bytes(
        score,
        suffix,
        polyphonic=polyphonic,
        enlarged=enlarged,
        program=midi_program(instrument),
        limits=limits,
    )


def write_score(
    score: Score,
    path: StrPath,
    *,
    polyphonic: bool = False,
    enlarged: bool = False,
    instrument: str = "Piano",
) -> None:
    """Write a score to a file, at the pitch given, in the format of the file's suffix.

    Parameters
    ----------
    score : Score
    path : path
        Ends in .png, .mid, .musicxml, .mxl, .wav or .mp3. It is replaced whole or not at all.
    polyphonic, enlarged, instrument
        As in ``file_bytes``. Formats other than PNG always keep every voice.

    Examples
    --------
    >>> write_score(Score.from_notes([(0, 1, 60)]), "c.wav", instrument="Flute")  # doctest: +SKIP
    """
    suffix = output_suffix(path)
    content = file_bytes(
        score, suffix, polyphonic=polyphonic, enlarged=enlarged, instrument=instrument
    )
    replace_file(path, content)


def convert_file(
    source: StrPath | Score,
    target: StrPath,
    *,
    polyphonic: bool = False,
    enlarged: bool = False,
    key: Key | str | None = None,
    part: int | None = None,
    instrument: str = "Piano",
) -> None:
    """Write a score, or the one in a file, to another file, as ``musiclib convert`` does.

    Parameters
    ----------
    source : path or Score
    target : path
        It may not be ``source``.
    key : Key or str, optional
        Move the music to this key's signature. Without it, a PNG is in C, and other formats keep
        the piece's own key.
    part : int, optional
        Keep only this part, counted from 0.
    polyphonic, enlarged, instrument
        As in ``file_bytes``.

    Examples
    --------
    >>> convert_file("song.mxl", "voice.mid", part=0, key="D major")  # doctest: +SKIP
    """
    is_image = output_suffix(target) == ".png"
    check_output(target, [source] if isinstance(source, str | PathLike) else [])
    score = read_score(source)
    if part is not None:
        score = score.only_part(part)
    if key or is_image:
        score = score.in_key(key) if key else score.in_c()
    write_score(score, target, polyphonic=polyphonic, enlarged=enlarged, instrument=instrument)
