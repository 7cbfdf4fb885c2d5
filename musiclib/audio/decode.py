"""Reading the sound of an audio or video file as mono samples, a block at a time."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.limits import COMMAND_LIMITS, Limits

# FFmpeg's readers, and the suffixes that people give their files. The list is closed because
# others, such as playlists, would open whatever path or address a file names.
_SUFFIXES_BY_READER = {
    "aac": ".aac",
    "ac3": ".ac3",
    "aiff": ".aif .aifc .aiff",
    "amr": ".amr",
    "ape": ".ape",
    "asf": ".wma .wmv",
    "au": ".au",
    "avi": ".avi",
    "caf": ".caf",
    "flac": ".flac",
    "flv": ".flv",
    "matroska": ".mka .mkv .webm",
    "mov": ".3gp .m4a .m4b .m4v .mov .mp4",
    "mp3": ".mp2 .mp3",
    "mpeg": ".mpeg .mpg",
    "mpegts": ".m2ts .mts",
    "ogg": ".oga .ogg .ogv .opus",
    "w64": ".w64",
    "wav": ".wav",
    "wv": ".wv",
}
AUDIO_SUFFIXES = tuple(sorted(" ".join(_SUFFIXES_BY_READER.values()).split()))

_BLOCK_SAMPLES = 1 << 16
_SHORT_FILTER = {"filter_size": "16"}  # Half the time, and only the top tenth of the band dulls.
_LOUDEST = 1e10  # Float files may pass full scale, but what is past this is damage.


def decode_blocks(
    source: StrPath | bytes, rate: int, *, name: str = "", limits: Limits = COMMAND_LIMITS
) -> Iterator[np.ndarray]:
    """Yield the sound of a file, or of its content, as float32 mono blocks at ``rate`` Hz.

    A block lasts about a second. Damaged packets are passed over, as players do. ``name`` stands
    for the file in errors.
    """
    name = name or ("The file" if isinstance(source, bytes) else str(source))
    samples = 0
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            for block in _resampled(_frames(file, name, limits), rate):
                samples += len(block)
                _check_length(samples / rate, name, limits)
                sane = np.abs(block) < _LOUDEST
                yield block if sane.all() else np.where(sane, block, 0)
    except av.FFmpegError as error:
        raise MusiclibError(f"{name} is damaged, or its kind of sound cannot be read.") from error
    except OSError as error:
        raise MusiclibError(f"{name} cannot be read: {error.strerror}.") from error
    if not samples:
        raise MusiclibError(f"{name} holds no sound that can be decoded.")


def decode(source: StrPath | bytes, rate: int) -> np.ndarray:
    """All the sound of a file, as float32 mono samples at ``rate`` Hz."""
    return np.concatenate(list(decode_blocks(source, rate)))


def _check_length(length_s: float, name: str, limits: Limits) -> None:
    if length_s > limits.audio_s + 1:  # Encoders pad the end.
        raise MusiclibError(f"{name} is longer than the limit of {limits.audio_s // 60} minutes.")


def _frames(file: BinaryIO, name: str, limits: Limits) -> Iterator[av.AudioFrame]:
    if not file.read(1):
        raise MusiclibError(f"{name} is empty.")
    file.seek(0)
    try:
        container = av.open(
            file,
            "r",
            metadata_errors="ignore",
            container_options={"format_whitelist": ",".join(_SUFFIXES_BY_READER)},
        )
    except (av.FFmpegError, OSError):
        file.seek(0)
        yield from _libsndfile_frames(file, name)
        return
    with container:
        # Only these readers' lengths are never guesses from the bit rate.
        if container.format.name.startswith(("flac", "matroska", "mov", "ogg")):
            _check_length((container.duration or 0) / av.time_base, name, limits)
        yield from _ffmpeg_frames(container, name)


def _ffmpeg_frames(container: InputContainer, name: str) -> Iterator[av.AudioFrame]:
    stream = container.streams.best("audio")
    if not isinstance(stream, av.AudioStream):
        raise MusiclibError(f"{name} has no sound track.")
    stream.codec_context.thread_count = 1
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue
    except av.InvalidDataError:
        return  # The file was cut short, and what came before stands.


def _libsndfile_frames(file: BinaryIO, name: str) -> Iterator[av.AudioFrame]:
    """FFmpeg refuses some files that players accept, such as Ogg with repeated headers."""
    import soundfile

    try:
        with soundfile.SoundFile(file) as sound:
            while len(block := sound.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
                frame = av.AudioFrame.from_ndarray(block.mean(axis=1)[None], "flt", "mono")
                frame.sample_rate = sound.samplerate
                yield frame
    except soundfile.SoundFileError as error:
        raise MusiclibError(
            f"{name} is damaged, or is not a sound file such as MP3, WAV, FLAC, Ogg or M4A."
        ) from error


def _resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[np.ndarray]:
    """Mix down and resample many frames a call: one call a frame costs as much as decoding."""
    new_resampler = partial(
        av.AudioResampler, "flt", "mono", rate, options=_SHORT_FILTER, threads=1
    )
    queue, resampler = av.AudioFifo(), new_resampler()

    def drain(*, last: bool) -> Iterator[np.ndarray]:
        done = resampler.resample(queue.read()) if queue.samples else []
        for frame in done + (resampler.resample(None) if last else []):
            yield frame.to_ndarray()[0]

    for frame in frames:
        frame.pts = None
        try:
            queue.write(frame)
        except ValueError:  # Files joined end to end can change rate or channels.
            yield from drain(last=True)
            queue, resampler = av.AudioFifo(), new_resampler()
            queue.write(frame)
        if queue.samples >= _BLOCK_SAMPLES:
            yield from drain(last=False)
    yield from drain(last=True)
