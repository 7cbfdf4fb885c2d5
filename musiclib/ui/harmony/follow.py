"""The Follow tab: a piece's keys under the playhead, and its Roman numerals under the notation."""

import colorsys
import json
from dataclasses import replace

import numpy as np
import streamlit as st

from musiclib.evidence import read_results
from musiclib.files import safe_stem
from musiclib.harmony.analysis.analyse import Beat, HarmonicAnalysis, analyse_harmony
from musiclib.harmony.engraving import chord_labels, engrave_labelled
from musiclib.harmony.numerals import printed
from musiclib.harmony.slices import HOLDS, beat_edges_quarters, beat_slices
from musiclib.limits import PAGE_LIMITS
from musiclib.score.model import Score
from musiclib.score.theory import Key, spell
from musiclib.ui import widgets
from musiclib.ui.components.player import BACKGROUND, Mark, Picture, player
from musiclib.ui.evidence import show_figure
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.music import playable_opening, score_mp3, show_on_paper
from musiclib.ui.page import on_phone, problems, remember
from musiclib.ui.pieces import choose_piece, piece_score, say_if_private

_MOST_BEATS = 20_000
_PAGE_BARS = 16
_ROOT_COLOUR, _CHORD_COLOUR, _PASSING_COLOUR = (255, 255, 255), (110, 170, 250), (80, 86, 102)


def show_analysis(link: HarmonyLink) -> None:
    """The chosen piece's keys and chords."""
    chosen = choose_piece()
    whole = piece_score(chosen)
    beats = whole.beat_starts_quarters()
    piece = whole.until(beats[_MOST_BEATS]) if len(beats) > _MOST_BEATS else whole
    played = playable_opening(piece)
    analysis = remember("harmonic-analysis", whole, lambda: analyse_harmony(piece))
    shown = replace(analysis, beats=analysis.beats[: len(played.beat_starts_quarters())])
    sound = score_mp3(played, slot="follow")
    player(sound, key="follow", picture=_picture(played, shown), selected=link.beat)

    beat = shown.beats[link.beat.value - 1] if link.beat.value else None
    st.markdown(
        _description(beat)
        if beat
        else "White is each chord's root, blue its other notes, and grey a passing note. Click a "
        "beat to name it and turn to its bars."
    )
    first_sounding = next(each for each in analysis.beats if each.chord)
    with problems():
        _show_notation(whole, analysis, (beat or first_sounding).bar)
    if len(played) < len(whole):
        held = "all of it" if piece is whole else f"its first {_MOST_BEATS:,} beats"
        st.caption(f"This long piece is shown and played only in part. The files hold {held}.")
    say_if_private([chosen])
    _offer_files(analysis, safe_stem(whole.title, "music"))
    with widgets.expander(link.inputs, "Does word2vec help to find chords and keys?"):
        if link.inputs.value:
            _show_experiment()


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


def _offer_files(analysis: HarmonicAnalysis, stem: str) -> None:
    files = {
        "Chords, bar by bar": (analysis.__str__, ".txt"),
        "Every beat, as JSON": (lambda: json.dumps(analysis.as_dict()), ".json"),
    }
    with st.container(horizontal=True, gap="xsmall"):
        for label, (write, suffix) in files.items():
            icon = ":material/download:"
            st.download_button(label, write, stem + suffix, on_click="ignore", icon=icon)


def _show_experiment() -> None:
    st.markdown(
        "**No.** A small network reads the beats in order and names these chords and keys. Given "
        "word2vec's vectors, it does no better than with plain pitch classes, whether it learns "
        "from many labelled pieces or few. What helps is the bass and the timing, which a slice "
        "has lost, and the home key."
    )
    benchmarks = (each for each in read_results() if each.name == "analysis")
    figures = (figure for each in benchmarks for figure in each.figures)
    for index, figure in enumerate(each for each in figures if "word2vec" in each.title):
        show_figure(figure, key=f"inputs-{index}")
