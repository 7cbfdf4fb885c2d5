"""Reading the sound of an audio or video file as mono samples, a block at a time."""

import io
import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, cast

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph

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
    "mov": ".3gp .m4a .m4b .m4v .mov .mp4 .qta",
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
# A quarter of the default's length: far quicker, and only the top of the band is less true.
_SHORT_FILTER = "filter_size=8:kaiser_beta=5"
_FORMAT = attrgetter("sample_rate", "layout.nb_channels", "format.name")
_LOWEST_RATE = 2_000
_LOUDEST = 1e10  # Float files may pass full scale, but what is past this is damage.
_OGG_STREAM_START = b"OggS\0\2"
_OGG_PAGE_BYTES = 1 << 16  # At most.


@dataclass
class _Length:
    """How long a file says that it is, once its reader has opened it."""

    stated_s: float = math.inf


def decode_blocks(
    source: StrPath | bytes,
    rate: int,
    *,
    name: str = "",
    limits: Limits = COMMAND_LIMITS,
    progress: Callable[[float], object] | None = None,
) -> Iterator[np.ndarray]:
    """Decode a file a block at a time. Damaged packets are passed over, as players do.

    Parameters
    ----------
    source : path or bytes
        An audio or video file, or its content.
    rate : int
        The sample rate to convert to, in Hz.
    name : str
        What errors call the file. By default, its path.
    limits : Limits
        A recording longer than ``limits.audio_s`` is refused.
    progress : callable, optional
        Called for each block with the share of the file's stated length that is done, or 0 if it
        states none, and at the end with 1.

    Yields
    ------
    ndarray of float32, shape (samples,)
        Mono sound, lasting a second or a few.
    """
    name = name or ("The file" if isinstance(source, bytes) else str(source))
    length, samples = _Length(), 0
    for block in _blocks(source, rate, name, limits, length):
        samples += len(block)
        _check_length(samples / rate, name, limits)
        if progress:
            progress(min(samples / rate / length.stated_s, 1.0))
        yield block
    if not samples:
        raise MusiclibError(f"{name} holds no sound that can be decoded.")
    if progress:
        progress(1.0)


def _blocks(
    source: StrPath | bytes, rate: int, name: str, limits: Limits, length: _Length
) -> Iterator[np.ndarray]:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            yield from _resampled(_frames(file, name, limits, length), rate, name)
    except av.FFmpegError as error:
        raise MusiclibError(f"{name} is damaged, or its kind of sound cannot be read.") from error
    except OSError as error:
        raise MusiclibError(
            f"{name} cannot be read: {error.strerror or 'it is not a regular file'}."
        ) from error


def decode(source: StrPath | bytes, rate: int) -> np.ndarray:
    """Decode all the sound of a file.

    Parameters
    ----------
    source : path or bytes
    rate : int
        The sample rate to convert to, in Hz.

    Returns
    -------
    ndarray of float32, shape (samples,)
        Mono sound.
    """
    return np.concatenate(list(decode_blocks(source, rate)))


def _check_length(length_s: float, name: str, limits: Limits) -> None:
    if length_s > limits.audio_s + 1:  # Encoders pad the end.
        raise MusiclibError(f"{name} is longer than the limit of {limits.audio_s // 60} minutes.")


def _frames(file: BinaryIO, name: str, limits: Limits, length: _Length) -> Iterator[av.AudioFrame]:
    if not (signature := file.read(4)):
        raise MusiclibError(f"{name} is empty.")
    try:
        container = _open(file)
    except (av.FFmpegError, OSError) as error:
        if signature != b"OggS":
            raise MusiclibError(
                f"{name} is damaged, or is not a sound file such as MP3, WAV, FLAC, Ogg or M4A."
            ) from error
        file.seek(0)
        yield from _libsndfile_frames(file, name)
        return
    if container.duration and container.duration > 0:
        length.stated_s = container.duration / av.time_base
    while True:
        with container:
            stopped_at = yield from _ffmpeg_frames(container, name, limits)
        if stopped_at is None:
            return
        file.seek(stopped_at)
        if (gap := file.read(4 * _OGG_PAGE_BYTES).find(_OGG_STREAM_START, 1)) < 0:
            return
        container = _open(file, stopped_at + gap)


def _open(file: BinaryIO, start: int = 0) -> InputContainer:
    file.seek(0)
    options = {"format_whitelist": ",".join(_SUFFIXES_BY_READER), "skip_initial_bytes": str(start)}
    return av.open(file, "r", container_options=options)


def _sound_track(container: InputContainer, name: str) -> av.AudioStream:
    """The best track that can be decoded. An iPhone adds spatial audio in a codec that cannot."""
    tracks = [container.streams.best("audio"), *container.streams.audio]
    for track in tracks:
        if isinstance(track, av.AudioStream) and track.codec_context is not None:
            return track
    if container.streams.audio:
        raise MusiclibError(f"{name} holds a kind of sound that cannot be read; export it as M4A.")
    raise MusiclibError(f"{name} has no sound track.")


def _ffmpeg_frames(
    container: InputContainer, name: str, limits: Limits
) -> Generator[av.AudioFrame, None, int | None]:
    """The frames. FFmpeg stops where chained Ogg streams change format; this returns that place."""
    stream = _sound_track(container, name)
    if (container.duration or 0) > limits.audio_s * av.time_base:
        # That length may be a guess. Adding up the packets is sure, and far quicker than decoding.
        length_s, tick_s = 0.0, float(stream.time_base or 0)
        for packet in container.demux(stream):
            length_s += (packet.duration or 0) * tick_s
            _check_length(length_s, name, limits)
        container.seek(0)
    position = None
    try:
        for packet in container.demux(stream):
            position = packet.pos or position
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue
    except av.InvalidDataError:
        pass  # The file was cut short, and what came before stands.
    except av.PatchWelcomeError:
        return position
    return None


def _libsndfile_frames(file: BinaryIO, name: str) -> Iterator[av.AudioFrame]:
    """FFmpeg refuses some Ogg files that players accept, such as those with repeated headers."""
    import soundfile

    try:
        with soundfile.SoundFile(file) as sound:
            while len(block := sound.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
                frame = av.AudioFrame.from_ndarray(block.mean(axis=1)[None], "flt", "mono")
                frame.sample_rate = sound.samplerate
                yield frame
    except soundfile.SoundFileError as error:
        raise MusiclibError(f"{name} is a damaged Ogg file.") from error


def _resampled(frames: Iterable[av.AudioFrame], rate: int, name: str) -> Iterator[np.ndarray]:
    """Mono blocks at this rate. Files joined end to end can change their rate or channels."""
    for (source_rate, *_), alike in groupby(frames, _FORMAT):
        if source_rate < _LOWEST_RATE:
            raise MusiclibError(f"{name} has a sample rate under {_LOWEST_RATE:,} Hz.")
        batches = _batched(alike)
        if (first := next(batches, None)) is None:
            continue
        graph = _resampler(first, rate)
        for batch in chain([first], batches, [None]):
            graph.push(batch)
            with suppress(av.BlockingIOError, av.EOFError):  # It needs more, or has ended.
                while isinstance(done := graph.pull(), av.AudioFrame):
                    yield _mono(done)


def _batched(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Frames of one format, joined: resampling each alone costs as much as decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK_SAMPLES and (batch := queue.read()):
            yield batch
    if batch := queue.read():
        yield batch


def _resampler(like: av.AudioFrame, rate: int) -> Graph:
    """Turns such frames into float, with one or two channels. ``AudioResampler`` has no options."""
    graph = Graph()
    source = {"sample_fmt": like.format.name, "channel_layout": like.layout.name}
    layout = "mono" if like.layout.nb_channels == 1 else "stereo"
    graph.link_nodes(
        graph.add("abuffer", None, sample_rate=str(like.sample_rate), **source),
        graph.add("aresample", _SHORT_FILTER),
        graph.add("aformat", f"sample_fmts=fltp:sample_rates={rate}:channel_layouts={layout}"),
        graph.add("abuffersink"),
    ).configure()
    return graph


def _mono(frame: av.AudioFrame) -> np.ndarray:
    planes = cast(tuple[bytes, ...], frame.planes)
    left, right = (np.frombuffer(planes[at], np.float32, frame.samples) for at in (0, -1))
    with np.errstate(all="ignore"):
        power = left @ left + right @ right
        opposed = left @ right < -0.45 * power  # Their sum would be silence.
        mono = (left - right if opposed else left + right) / 2
    return mono if power < _LOUDEST**2 else np.where(np.abs(mono) < _LOUDEST, mono, 0)
