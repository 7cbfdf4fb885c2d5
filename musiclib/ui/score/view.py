"""A piece's corrections, and what is drawn of it."""

from dataclasses import dataclass, replace

import numpy as np

from musiclib.score.image.song import song_image
from musiclib.score.melody import MelodyChoice, without_long_rests
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import ALL_KEYS, Key
from musiclib.ui import widgets
from musiclib.ui.page import plain, remember
from musiclib.ui.pieces import chosen_melody, chosen_voices, piece_score
from musiclib.ui.state.pieces import Part, Piece


@dataclass(frozen=True)
class View:
    """The music that is drawn, played and downloaded, in C, and what is dimmed behind it."""

    score: Score
    accompaniment: Score | None = None


def choose_key_and_part(piece: Piece) -> None:
    """Menus whose choices stay with the piece, on every page."""
    score = piece_score(piece)

    def correct_key(key: Key) -> None:
        piece.key = key

    def choose_part(part: Part) -> None:
        piece.part = part

    widgets.menu(
        f"key-of-{piece.id}",
        "Key",
        {key: str(key) for key in (*ALL_KEYS, score.key)},
        score.key,
        correct_key,
        help="Estimated from the notes. Correct it here, and every page follows.",
        width=140,
    )
    parts: dict[Part, str] = {"found": "Find the melody", "top": "The top line"}
    parts |= {i: f"{i + 1}. {score.part_names[i]}" for i in np.unique(score.part).tolist()}
    widgets.menu(
        f"part-of-{piece.id}",
        "Part",
        parts,
        piece.part if piece.part in parts else "top",
        choose_part,
        help="Where the melody is. The Generate page learns from this line too.",
        width=210,
    )


def how_chosen(piece: Piece) -> str:
    """Why this line is the melody, as Markdown."""
    return plain(chosen_melody(piece).reason)


def view_of(piece: Piece, *, polyphonic: bool, fold: bool) -> View:
    """Every voice, or the melody with its long rests closed up."""

    def work() -> View:
        whole = piece_score(piece)
        if polyphonic:
            shown, others = chosen_voices(piece), None
        else:
            choice = chosen_melody(piece)
            shown = without_long_rests(choice.score)
            others = _closed_up_alike(whole, choice, shown).in_c()
        if fold:
            return View(song_image(shown.in_c(), polyphonic=polyphonic, fold=True).score())
        return View(shown.in_c(), others)

    key = piece.reference, piece.name, polyphonic, fold
    return remember("score-view", key, work, notes=len(piece_score(piece)))


def _closed_up_alike(whole: Score, choice: MelodyChoice, line: Score) -> Score:
    """The whole score, less the bars that were cut from the melody to make ``line``."""
    source = choice.score
    shifts = line.onset_quarters - source.onset_quarters
    # Each note moves with the first note of the melody that ends after it starts.
    leader = source.end_quarters.searchsorted(whole.onset_quarters + EPSILON_QUARTERS)
    leader = np.minimum(leader, len(source) - 1)
    onsets = whole.onset_quarters + shifts[leader]
    kept = onsets > np.append(0, line.end_quarters)[leader] - EPSILON_QUARTERS
    return replace(whole.select(kept), onset_quarters=onsets[kept])
