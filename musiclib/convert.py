"""Turning a score into any kind of file: picture, notation or sound."""

from pathlib import PurePath

from musiclib.audio.synth import SAMPLE_RATE, midi_program, synthesize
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
    """The score, at the pitch given, in the format that ``suffix`` names."""
    if suffix in SOUND_SUFFIXES:
        from musiclib.audio.encode import encode

        return encode(synthesize(score, instrument=instrument), SAMPLE_RATE, suffix)
    return score_bytes(
        score,
        suffix,
        polyphonic=polyphonic,
        enlarged=enlarged,
        program=midi_program(instrument),
        limits=limits,
    )


def write_score(
    score: Score, path: StrPath, *, polyphonic: bool = False, instrument: str = "Piano"
) -> None:
    """Replace the file at ``path`` with the score, in the format of its suffix.

    A PNG shows the melody, or every voice if ``polyphonic``. Other formats keep every voice.
    """
    replace_file(
        path, file_bytes(score, output_suffix(path), polyphonic=polyphonic, instrument=instrument)
    )


def convert_file(
    source: StrPath | Score,
    target: StrPath,
    *,
    polyphonic: bool = False,
    key: Key | str | None = None,
    part: int | None = None,
    instrument: str = "Piano",
) -> None:
    """Write a score, or the one in a file, to a file: one ``part`` (counted from 0) or of all.

    The music is moved to ``key`` if one is given. Otherwise a PNG is in C, and other formats keep
    the piece's own key.
    """
    is_image = output_suffix(target) == ".png"
    check_output(target, [] if isinstance(source, Score) else [source])
    score = source if isinstance(source, Score) else read_score(source)
    if part is not None:
        score = score.only_part(part)
    if key or is_image:
        score = score.in_key(key) if key else score.in_c()
    write_score(score, target, polyphonic=polyphonic, instrument=instrument)
