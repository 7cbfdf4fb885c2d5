"""The Follow tab: a piece's keys under the playhead, and its Roman numerals under the notation."""

import colorsys
import json
from dataclasses import replace
from itertools import groupby

import numpy as np
import streamlit as st

from musiclib.files import safe_stem
from musiclib.harmony.analysis.analyse import Beat, HarmonicAnalysis, analyse_harmony
from musiclib.harmony.engraving import chord_labels, engrave_labelled
from musiclib.harmony.numerals import printed
from musiclib.harmony.slices import HOLDS, beat_edges_quarters, beat_slices
from musiclib.limits import PAGE_LIMITS
from musiclib.score.model import Score
from musiclib.score.theory import Key, spell
from musiclib.ui.components.player import BACKGROUND, Mark, Picture, player
from musiclib.ui.harmony.layout import controls_and_result, download_menu
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.music import playable_opening, score_mp3, show_on_paper
from musiclib.ui.page import on_phone, problems, remember
from musiclib.ui.pieces import choose_piece, piece_score, say_if_private

_MOST_BEATS = 20_000
_PAGE_BARS = 16
_ROOT_COLOUR, _CHORD_COLOUR, _PASSING_COLOUR = (255, 255, 255), (110, 170, 250), (80, 86, 102)
_OPENING_CHORDS = 8


def show_analysis(link: HarmonyLink) -> None:
    """The chosen piece's keys and chords."""
    controls, result = controls_and_result()
    with controls:
        chosen = choose_piece()
    whole = piece_score(chosen)
    beats = whole.beat_starts_quarters()
    piece = whole.until(beats[_MOST_BEATS]) if len(beats) > _MOST_BEATS else whole
    played = playable_opening(piece)
    analysis = remember("harmonic-analysis", whole, lambda: analyse_harmony(piece))
    shown = replace(analysis, beats=analysis.beats[: len(played.beat_starts_quarters())])
    sound = score_mp3(played, slot="follow")
    with result:
        player(sound, key="follow", picture=_picture(played, shown), selected=link.beat)
        beat = shown.beats[link.beat.value - 1] if link.beat.value else None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(_description(beat) if beat else _opening(shown), width="stretch")
            stem = safe_stem(whole.title, "music")
            download_menu(
                {
                    "Chords, bar by bar": (f"{stem}.txt", analysis.__str__),
                    "Every beat, as JSON": (f"{stem}.json", lambda: json.dumps(analysis.as_dict())),
                }
            )
    first_sounding = next(each for each in analysis.beats if each.chord)
    with problems():
        _show_notation(whole, analysis, (beat or first_sounding).bar)
    if len(played) < len(whole):
        held = "all of it" if piece is whole else f"its first {_MOST_BEATS:,} beats"
        st.caption(f"This long piece is shown and played only in part. The files hold {held}.")
    say_if_private([chosen])
    st.caption(
        "A small network names these chords and keys from the notes, the bass and the timing. "
        "Given word2vec's vectors instead, it does no better than with plain pitch classes. "
        "[How often is it right?](evidence?topic=Harmony)"
    )


def _opening(analysis: HarmonicAnalysis) -> str:
    key, beats = next(groupby(analysis.changes()[:_OPENING_CHORDS], lambda beat: beat.key))
    numerals = " – ".join(printed(beat.chord.numeral) for beat in beats if beat.chord)
    return (
        f"It opens **{numerals}** in **{printed(str(key))}**. "
        ":gray[Click a beat to name it. Roots are white, and passing notes grey.]"
    )


def _description(beat: Beat) -> str:
    key = printed(str(beat.key))
    if not beat.chord:
        return f"Bar {beat.bar} has a rest here, in **{key}**."
    symbol, numeral = printed(beat.chord.symbol), printed(beat.chord.numeral)
    return f"Bar {beat.bar} has **{symbol}** here, which is **{numeral}** in **{key}**."


def _picture(piece: Score, analysis: HarmonicAnalysis) -> Picture:
    """Each beat's pitch classes, with the home key's tonic at the bottom, above its key."""
    home = piece.key
    chords = np.array([beat.chord.slice if beat.chord else 0 for beat in analysis.beats])
    roots = np.array([beat.chord.root_pitch_class if beat.chord else -1 for beat in analysis.beats])
    colours = np.where(HOLDS[chords][..., None], _CHORD_COLOUR, _PASSING_COLOUR)
    colours[roots[:, None] == np.arange(12)] = _ROOT_COLOUR
    colours[~HOLDS[beat_slices(piece)]] = BACKGROUND
    flattest = home.tonic_fifths - (5 if home.mode == "minor" else 4)
    fifths = [flattest + (7 * (home.tonic + up) - flattest) % 12 for up in range(11, -1, -1)]
    edges_s, spans = piece.seconds(beat_edges_quarters(piece)), analysis.key_spans()
    visited = dict.fromkeys(str(key) for _, _, key in spans)
    return Picture(
        colours.transpose(1, 0, 2)[7 * np.array(fifths) % 12].astype(np.uint8),
        edges_s,
        f"{len(chords)} beats, in {', '.join(visited)}.",
        {row: printed(spell(each)) for row, each in enumerate(fifths)},
        [
            Mark(edges_s[start], edges_s[end], printed(str(key)), _key_colour(key))
            for start, end, key in spans
        ],
        height_px=132,
        min_column_px=4,
    )


def _key_colour(key: Key) -> str:
    """Round the colour wheel by fifths, and darker in minor."""
    lightness = 0.38 if key.mode == "minor" else 0.55
    channels = colorsys.hls_to_rgb(key.sharps % 12 / 12, lightness, 0.65)
    return "#" + bytes(round(255 * each) for each in channels).hex()


def _show_notation(piece: Score, analysis: HarmonicAnalysis, bar: int) -> None:
    """The page of bars that holds ``bar``. A pickup shares the first page."""
    page = max(bar - 1, 0) // _PAGE_BARS
    bars = range(page * _PAGE_BARS + (page > 0), (page + 1) * _PAGE_BARS + 1)
    width = 1000 if on_phone() else 2900

    def draw() -> str:
        on_page = replace(analysis, beats=tuple(b for b in analysis.beats if b.bar in bars))
        labels = chord_labels(on_page.changes())
        return engrave_labelled(piece, labels, bars=bars, width=width, limits=PAGE_LIMITS)

    svg = remember("numerals", (piece, page, width), draw)
    show_on_paper(svg, "Sheet music with numerals")
