"""The Follow tab: a piece's slices and its path through the keys, under the playhead."""

import colorsys

import numpy as np
import streamlit as st

from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.key_path import KeyPath, key_path
from musiclib.harmony.names import chord_name
from musiclib.harmony.slices import HOLDS, beat_edges_quarters, beat_slices
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.score.theory import PITCH_CLASS_NAMES, Key, spell
from musiclib.ui.components.player import BACKGROUND, Mark, Picture, player
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.music import playable_opening, score_mp3
from musiclib.ui.pieces import choose_piece, piece_score, say_if_private

_NOTE_COLOUR = (130, 185, 255)
_FIT_COLOUR = (30, 130, 100)
_PATH_COLOUR = (255, 255, 255)


def show_path(subject: Experiments, link: HarmonyLink) -> None:
    """The chosen piece, beat by beat."""
    chosen = choose_piece()
    whole = piece_score(chosen)
    piece = playable_opening(whole)
    slices = beat_slices(piece)
    path = key_path(subject.embedding, slices, near_sharps=piece.key.sharps)
    picture = _picture(slices, path, piece.seconds(beat_edges_quarters(piece)))
    sound = score_mp3(piece, slot="follow")
    player(sound, key="follow", picture=picture, selected=link.beat)
    say_if_private([chosen])
    if (beat := link.beat.value) is None:
        st.markdown("Press play to follow the piece, or click a beat to name its slice.")
    else:
        st.markdown(
            f"Beat {beat} is **{chord_name(slices[beat - 1])}**, "
            f"heard in **{path.keys[path.path[beat - 1]]}**."
        )
    st.caption(
        "The top twelve rows are the slices. Below them are the 24 keys in fifths order: the "
        "greener a key, the nearer the music's vectors lie to it, and the white line is the best "
        f"path. {subject.embedding.coverage(slices):.0%} of the beats have a vector."
        + " This long piece is shown only in part."
        * (len(piece) < len(whole))
    )
    with st.expander("The slices, bar by bar"):
        st.code(_bar_by_bar(piece, slices), language=None, wrap_lines=True)


def _picture(slices: Ints, path: KeyPath, edges_s: Floats) -> Picture:
    notes = np.where(HOLDS[slices].T[::-1, :, None], _NOTE_COLOUR, BACKGROUND)
    fit = path.similarity.T.clip(0, 1)[..., None] ** 3
    keys = fit * _FIT_COLOUR + (1 - fit) * BACKGROUND
    keys[path.path, np.arange(len(slices))] = _PATH_COLOUR
    gap = np.full((2, len(slices), 3), BACKGROUND)
    labels = [*PITCH_CLASS_NAMES[::-1], "", "", *map(_key_label, path.keys[::-1])]
    visited = dict.fromkeys(str(key) for _, _, key in path.spans())
    return Picture(
        np.vstack([notes, gap, keys[::-1]]).astype(np.uint8),
        edges_s,
        f"{len(slices)} slices, and a path through {', '.join(visited)}.",
        dict(enumerate(labels)),
        [
            Mark(edges_s[start], edges_s[end], _key_label(key), _key_colour(key))
            for start, end, key in path.spans()
        ],
        height_px=11 * len(labels),
        min_column_px=4,
    )


def _key_label(key: Key) -> str:
    return f"{spell(key.tonic_fifths)} {key.mode[:3]}"


def _key_colour(key: Key) -> str:
    channels = colorsys.hls_to_rgb(key.sharps % 12 / 12, 0.5, 0.65)
    return "#" + bytes(round(255 * each) for each in channels).hex()


def _bar_by_bar(piece: Score, slices: Ints) -> str:
    downbeats = np.searchsorted(
        piece.beat_starts_quarters(), piece.bar_starts_quarters() - EPSILON_QUARTERS
    )
    bars = np.split(slices, downbeats[1:])
    first = 0 if piece.pickup_quarters else 1
    return "\n".join(
        f"{number:>3}  {'  '.join(map(chord_name, bar))}" for number, bar in enumerate(bars, first)
    )
