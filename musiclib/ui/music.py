"""A score on a page: its picture and sound, its sheet music, and its files."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from musiclib.convert import file_bytes
from musiclib.errors import MusiclibError
from musiclib.limits import PAGE_LIMITS
from musiclib.score.image.shades import DIMMEST
from musiclib.score.image.song import LIT, RED, SongImage, song_image
from musiclib.score.io.engrave import engrave
from musiclib.score.model import Score
from musiclib.score.theory import pitch_name
from musiclib.ui.page import heavy, in_turn, on_phone, problems, remember
from musiclib.ui.player import BACKGROUND, Mark, Picture, player

_LONGEST_PLAYED_S = 300
_QUICK_TO_RENDER_S = 90
_MOST_PLAYED_NOTES = 4000
_SCREEN_COLOURS = np.array([(255, 110, 100), (40, 170, 110), (130, 185, 255)])  # rest, held, struck
_C_ROW = (34, 39, 50)
_FILES = {
    "PNG": (".png", "image/png"),
    "MIDI": (".mid", "audio/midi"),
    "MusicXML": (".musicxml", "application/vnd.recordare.musicxml+xml"),
    "MP3": (".mp3", "audio/mpeg"),
    "WAV": (".wav", "audio/wav"),
}


def playable_opening(score: Score) -> Score:
    """As much of a score as a page draws and plays at once: five minutes, or 4,000 notes."""
    fits = score.seconds(score.onset_quarters) < _LONGEST_PLAYED_S
    fits[_MOST_PLAYED_NOTES:] = False
    if not fits.any():
        raise MusiclibError("Nothing sounds in its first five minutes.")
    opening = score if fits.all() else score.select(fits)
    overlong = score.seconds(opening.end_quarters) > _LONGEST_PLAYED_S + 60
    return opening.until(opening.onset_quarters[-1] + 4) if overlong.any() else opening


def score_mp3(score: Score, *, slot: str, instrument: str = "Piano") -> bytes:
    """The score's sound, made again only when this visitor's ``slot`` gets other music."""

    def render() -> bytes:
        is_quick = score.seconds(score.length_quarters) <= _QUICK_TO_RENDER_S
        with nullcontext() if is_quick else heavy("Making the sound…"):
            return file_bytes(score, ".mp3", instrument=instrument)

    with st.empty():  # a notice here must not move the player, which would stop its sound
        return remember(f"{slot}-sound", (_fingerprint(score), instrument), render)


def song_picture(image: SongImage, *, column_colours: NDArray | None = None) -> Picture:
    """A song image for the screen: lighter, with the Cs ruled and the rests on a row of their own.

    ``column_colours`` (columns, 3) replaces the blue of each column's notes.
    """
    level, channel = image.pixels.max(axis=2), image.pixels.argmax(axis=2)
    pitches = image.lowest_pitch + np.arange(len(level))[::-1]
    pixels = np.full((len(level) + 1 + len(level) // 24, level.shape[1], 3), BACKGROUND, np.uint8)
    pixels[np.flatnonzero(pitches % 12 == 0)] = _C_ROW
    row, column = np.nonzero(level >= LIT)
    is_rest = channel[row, column] == RED
    colours = _SCREEN_COLOURS[channel[row, column]]
    if column_colours is not None:
        colours = np.where(is_rest[:, None], colours, column_colours[column])
    brightness = np.interp(level[row, column], (DIMMEST + 24, 215), (0.68, 1))
    pixels[np.where(is_rest, -1, row), column] = colours * brightness[:, None]
    named = (0, 4, 7) if len(pitches) <= 48 else (0,)
    labels = {i: pitch_name(p) for i, p in enumerate(pitches.tolist()) if p % 12 in named}
    return Picture(
        pixels,
        image.edges_quarters * 60 / image.tempo_bpm,
        f"Song image: {level.shape[1]} columns, from {pitch_name(image.lowest_pitch)} upwards.",
        labels | {len(pixels) - 1: "rest"},
        height_px=min(max(9 * len(pixels), 240), 320),
        min_column_px=7,
    )


def score_player(
    score: Score,
    *,
    key: str,
    polyphonic: bool = False,
    instrument: str = "Piano",
    column_colours: NDArray | None = None,
    marks: Sequence[Mark] = (),
    selectable: bool = False,
    autoplay: bool = False,
) -> int | None:
    """Show a score's song image and play what it decodes to. See ``player`` for the result."""
    opening = playable_opening(score.at_tempo(score.tempo_bpm))
    image = song_image(opening, polyphonic=polyphonic)
    picture = replace(song_picture(image, column_colours=column_colours), marks=marks)
    sound = score_mp3(image.score(), slot=key, instrument=instrument)
    chosen = player(sound, key=key, picture=picture, selectable=selectable, autoplay=autoplay)
    if len(opening) < len(score):
        st.caption("This long piece is shown and played only in part. Downloads hold all of it.")
    return chosen


def sheet_music(score: Score, *, key: str = "sheet") -> None:
    """Engrave a score, black on white in either theme."""
    width = 1000 if on_phone() else 2900
    with problems():
        svg = remember(key, (_fingerprint(score), width), partial(engrave, score, width=width))
        paper = '<rect width="100%" height="100%" rx="16" fill="white"/><desc>'
        st.image(svg.replace("<desc>", paper, 1), width="stretch", alt="Sheet music")


def downloads(
    score: Score, *, key: str = "download", polyphonic: bool = False, instrument: str = "Piano"
) -> None:
    """A button for each kind of file. Each file is made only when it is asked for."""
    stem = "-".join(re.findall(r"\w+", score.title))[:60] or "music"
    too_long = score.seconds(score.length_quarters) > PAGE_LIMITS.audio_s
    make = partial(file_bytes, score, polyphonic=polyphonic, instrument=instrument)
    with st.container(horizontal=True, gap="xsmall"):
        for label, (suffix, mime) in _FILES.items():
            refused = bool(too_long) and label in ("MP3", "WAV")
            st.download_button(
                label,
                partial(in_turn, partial(make, suffix)),
                stem + suffix,
                mime,
                key=f"{key}-{label}",
                help="Too long for this page; use musiclib convert." if refused else None,
                on_click="ignore",
                icon=":material/download:",
                disabled=refused,
            )


def _fingerprint(score: Score) -> int:
    notes = score.onset_quarters, score.duration_quarters, score.pitch, score.part
    return hash((*(each.tobytes() for each in notes), score.tempos, score.bar_runs, score.key))
