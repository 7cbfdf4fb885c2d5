"""A score on a page: its picture and sound, its sheet music, and its files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import streamlit as st
from numpy.typing import NDArray
from streamlit.delta_generator import DeltaGenerator

from musiclib.convert import SOUND_SUFFIXES, file_bytes
from musiclib.errors import MusiclibError
from musiclib.files import safe_stem
from musiclib.limits import PAGE_LIMITS
from musiclib.score.image.song import song_image
from musiclib.score.io.engrave import engrave
from musiclib.score.melody import melody
from musiclib.score.model import Score
from musiclib.ui.components.player import Mark, player
from musiclib.ui.page import MANY_NOTES, on_phone, problems, remember
from musiclib.ui.picture import song_picture
from musiclib.ui.server import sounds
from musiclib.ui.server.queues import PROCESSOR
from musiclib.ui.state.parameters import Number
from musiclib.ui.state.visitor import Visitor, visitor

_LONGEST_PLAYED_S = 300
_MOST_PLAYED_NOTES = 4000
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


def score_mp3(score: Score, *, slot: str, instrument: str = "Piano") -> str:
    """The address of the score's sound, which is made when the browser asks for it.

    It can be played until this visitor's ``slot`` is given other music.
    """
    starts_s, ends_s = score.seconds([score.onset_quarters, score.end_quarters])
    PAGE_LIMITS.check_sound(ends_s.max(initial=0), (ends_s - starts_s).sum())
    make = partial(file_bytes, score, ".mp3", instrument=instrument)
    sound = visitor().sounds[slot] = sounds.offer(f"{score.fingerprint} {instrument}", make)
    return sound.url


def score_player(
    score: Score,
    *,
    key: str,
    polyphonic: bool = False,
    instrument: str = "Piano",
    column_colours: NDArray | None = None,
    accompaniment: Score | None = None,
    marks: Sequence[Mark] = (),
    selected: Number[int | None] | None = None,
    height_px: int | None = None,
) -> None:
    """Show a score's song image and play it. See ``song_picture`` and ``player`` for the rest."""
    opening = playable_opening(score)
    image = song_image(opening, polyphonic=polyphonic)
    picture = song_picture(image, column_colours=column_colours, accompaniment=accompaniment)
    sound = score_mp3(opening if polyphonic else melody(opening), slot=key, instrument=instrument)
    picture = replace(picture, marks=marks, height_px=height_px or picture.height_px)
    player(sound, key=key, picture=picture, selected=selected)
    if len(opening) < len(score):
        st.caption("This long piece is shown and played only in part. Downloads hold all of it.")


def sheet_music(
    score: Score,
    *,
    key: str = "sheet",
    numerals: Sequence[tuple[float, str]] = (),
    width: int = 2900,
) -> None:
    """Engrave a score, black on white in either theme, over any (onset in quarters, numeral)."""
    width = 1000 if on_phone() else width

    def draw() -> str:
        if not numerals:
            return engrave(score, width=width, limits=PAGE_LIMITS)
        from musiclib.harmony.engraving import Label, engrave_labelled
        from musiclib.harmony.numerals import printed

        labels = [Label(onset, printed(numeral)) for onset, numeral in numerals]
        return engrave_labelled(score, labels, width=width, limits=PAGE_LIMITS)

    with problems():
        svg = remember(key, (score.fingerprint, width, tuple(numerals)), draw)
        show_on_paper(svg)


def show_on_paper(svg: str, description: str = "Sheet music") -> None:
    """Engraved music, black on white in either theme."""
    paper = '<rect width="100%" height="100%" rx="16" fill="white"/><desc>'
    st.image(svg.replace("<desc>", paper, 1), width="stretch", alt=description)
    # Streamlit tries the picture as a URL, and urllib would keep the last 128, of any visitor.
    urlsplit.cache_clear()  # type: ignore[attr-defined]


def downloads(
    score: Score,
    holding: str,
    *,
    polyphonic: bool = False,
    instrument: str = "Piano",
) -> DeltaGenerator:
    """A menu of files, under words on what they are ``holding``. Each is made when asked for.

    Returns the container in the menu, for any more buttons.
    """
    stem = safe_stem(score.title, "music")
    make = partial(
        file_bytes,
        score,
        polyphonic=polyphonic,
        instrument=instrument,
        enlarged=True,
        limits=PAGE_LIMITS,
    )
    is_large = (
        len(score) > MANY_NOTES or float(score.seconds(score.length_quarters)) > _LONGEST_PLAYED_S
    )
    menu = st.popover("Download", icon=":material/download:")
    with (files := menu.container(gap="xsmall")):
        st.caption(f"Each file holds {holding}.")
        for label, (suffix, mime) in _FILES.items():
            refusal = _refusal(score, suffix)
            st.download_button(
                label,
                partial(_make_in_turn, partial(make, suffix), visitor(), is_large=is_large),
                stem + suffix,
                mime,
                help=refusal,
                on_click="ignore",
                disabled=bool(refusal),
                width="stretch",
            )
    return files


def _refusal(score: Score, suffix: str) -> str | None:
    """Why a file is plainly past this page's limits, if it is."""
    try:
        if suffix in SOUND_SUFFIXES:
            PAGE_LIMITS.check_sound(float(score.seconds(score.length_quarters)), 0)
        elif suffix == ".musicxml":
            PAGE_LIMITS.check_notation(len(score), len(score.bar_starts_quarters()), 0)
    except MusiclibError as error:
        return str(error)
    return None


def _make_in_turn(make: Callable[[], bytes], me: Visitor, *, is_large: bool) -> bytes:
    """Streamlit shows only that a file failed, so the reason is left as a message."""
    try:
        with PROCESSOR.turn(is_large=is_large):
            return make()
    except MusiclibError as error:
        me.tell(f"The download was not made. {error}")
        raise
