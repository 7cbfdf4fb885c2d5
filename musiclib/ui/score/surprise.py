"""A melody's surprise: on its picture, in words, and on its notation."""

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from streamlit.delta_generator import DeltaGenerator

from musiclib.files import safe_stem
from musiclib.models.attribution import StyleMatch
from musiclib.models.surprise import PieceSurprise, surprise_csv
from musiclib.score.image.song import song_image
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.ui import widgets
from musiclib.ui.components.player import BACKGROUND, Curve, Picture, player
from musiclib.ui.learning import learn
from musiclib.ui.music import playable_opening, score_mp3, show_on_paper
from musiclib.ui.page import on_phone, plain, problems, remember
from musiclib.ui.picture import song_picture
from musiclib.ui.pieces import chosen_melody, say_if_private
from musiclib.ui.score.link import ScoreLink
from musiclib.ui.score.listener import (
    choose_listener,
    ranking_of,
    style_name,
    surprise_of,
)
from musiclib.ui.score.notation import engrave_in_colour, excerpt, passage_around
from musiclib.ui.score.view import View
from musiclib.ui.state.pieces import Piece

# From expected to surprising. Lightness changes with hue, so any colour vision can read them.
_SCALE_BITS = (0.5, 3, 5, 7)
_ON_SCREEN = ((60, 110, 220), (190, 120, 215), (255, 150, 60), (255, 245, 130))
_ON_PAPER = ((30, 45, 90), (130, 60, 170), (225, 60, 60), (255, 140, 0))
_REST = (120, 126, 138)
_CURVE_BITS = 8  # at the top of the curve's band
_MOMENTS = 4


@dataclass(frozen=True, eq=False)
class Shown:
    """What is ``found`` about the notes in a picture, and the one of its measures that is shown.

    ``columns`` is each note's column in the picture.
    """

    found: PieceSurprise
    of_pitch: bool
    columns: Ints

    @property
    def bits(self) -> Floats:
        """Each note's information content."""
        return self.found.bits if self.of_pitch else self.found.rhythm_bits

    def note_at(self, column: int | None) -> int | None:
        """The note in a column, counted from 1; for a rest, the note after it."""
        if column is None:
            return None
        return min(int(self.columns.searchsorted(column - 1)), len(self.columns) - 1)


def show_surprise(
    piece: Piece, view: View, link: ScoreLink, *, below: DeltaGenerator, files: DeltaGenerator
) -> None:
    """The picture and a line about it here, a table among the ``files``, and the rest below."""
    details, settings = below.columns([11, 4], gap="large")
    with settings:
        widgets.segmented_control(link.measure, "Colour by")
        training = choose_listener(link, piece)
    opening, whole = playable_opening(view.score), chosen_melody(piece).score
    tune = whole if len(opening) == len(whole) else whole.select(np.arange(len(opening)))
    with st.container():  # A notice here must not move the player, which would stop its sound.
        style = learn(training)
        found = surprise_of(piece, tune, style, link)
    shown = show_picture(found, opening, link)
    if (note := shown.note_at(link.column.value)) is None:
        st.caption(summary(shown, style_name(training)))
    else:
        st.markdown(answer(shown, note))
    if len(tune) < len(whole):
        st.caption("This long piece is measured only in part. The command takes all of it.")
    say_if_private([piece, *training.pieces])
    with details:
        if note is not None:
            st.caption(summary(shown, style_name(training)))
        show_moments(shown, link)
        with problems():
            show_notation(shown, note)
        with widgets.expander(link.whose, "Whose is this?"):
            if link.whose.value:
                show_ranking(ranking_of(tune, training, style))
    with files:
        download_table(found)


def show_picture(found: PieceSurprise, opening: Score, link: ScoreLink) -> Shown:
    """Play the melody under its picture, coloured by surprise, with the curve along the bottom."""
    image = song_image(opening)
    columns = image.edges_quarters.searchsorted(opening.onset_quarters + EPSILON_QUARTERS) - 1
    shown = Shown(found, link.measure.value == "Pitch", columns)
    by_column = np.full(len(image.duration_quarters), np.nan)
    by_column[columns] = shown.bits
    colours = _colours(np.nan_to_num(by_column), _ON_SCREEN)
    picture = song_picture(image, column_colours=colours, shaded=False)
    picture.pixels[-1, np.isnan(by_column)] = _REST  # red would look like a surprise
    sound = score_mp3(opening, slot="score")
    player(sound, key="score", picture=_with_curve(picture, by_column), selected=link.column)
    return shown


def _colours(bits: Floats, scale: tuple[tuple[int, int, int], ...]) -> NDArray[np.uint8]:
    channels = [np.interp(bits, _SCALE_BITS, each) for each in zip(*scale, strict=True)]
    return np.column_stack(channels).astype(np.uint8)


def _with_curve(picture: Picture, bits: Floats) -> Picture:
    """The picture above a band of its own for the curve, which runs straight through rests."""
    rows, columns, _ = picture.pixels.shape
    band = np.full((rows // 3 + 1, columns, 3), BACKGROUND, np.uint8)
    band[1:] += 10
    notes = np.flatnonzero(~np.isnan(bits))
    height = np.interp(np.arange(columns), notes, np.minimum(bits[notes] / _CURVE_BITS, 1))
    labels = {rows + (len(band) + 1) // 2: f"{_CURVE_BITS // 2} bits"}
    return replace(
        picture,
        pixels=np.vstack([picture.pixels, band]),
        description=f"{picture.description} Notes are coloured by their surprise.",
        row_labels={**picture.row_labels, **labels},
        curves=[Curve(height * (len(band) - 1) / (rows + len(band)))],
        height_px=300,
    )


def summary(shown: Shown, listener: str) -> str:
    """The piece's figures and the meaning of the colours, as Markdown."""
    found = shown.found
    return (
        f"Learned from {listener}: **{found.mean_bits:.2f} bits** a pitch and "
        f"**{found.rhythm_bits.mean():.2f}** a length. Blue notes were expected, and yellow ones "
        "were not. Each bit halves the probability. Click a note to ask about it."
    )


def answer(shown: Shown, note: int) -> str:
    """What came at a note and what was expected instead, as Markdown."""
    found = shown.found
    expected = ", ".join(
        f"{plain(found.name(note, pitch))} ({_percent(probability)})"
        for pitch, probability in found.expected(note)
    )
    return (
        f"The piece's **{plain(found.name(note))}** at {found.place(note)} had probability "
        f"**{_percent(found.probability[note])}**, or {found.bits[note]:.1f} bits. The likeliest "
        f"were {expected}, with an entropy of {found.entropy[note]:.1f} bits. Its rhythm carried "
        f"{found.rhythm_bits[note]:.1f} bits."
    )


def _percent(probability: float) -> str:
    if probability < 0.01:
        return f"1 in {float(f'{1 / probability:.2g}'):,.0f}"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def show_moments(shown: Shown, link: ScoreLink) -> None:
    """A button for each of the most surprising notes, which selects it."""
    found = shown.found
    st.subheader("The most surprising moments", anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        for rank, note in enumerate(found.most_surprising(_MOMENTS, rhythm=not shown.of_pitch)):
            st.button(
                f"**{plain(found.name(note))}**, {found.place(note)}: {shown.bits[note]:.1f} bits",
                key=f"moment-{rank}",
                on_click=link.column.set,
                args=[int(shown.columns[note]) + 1],
            )


def show_notation(shown: Shown, note: int | None) -> None:
    """The bars around a note, or the first bars, in the piece's own key and in colour."""
    tune, width = shown.found.melody, 1000 if on_phone() else 2100
    notes = passage_around(tune, note or 0)

    def work() -> str:
        colours = [f"#{each.tobytes().hex()}" for each in _colours(shown.bits[notes], _ON_PAPER)]
        return engrave_in_colour(excerpt(tune, notes), colours, width=width)

    svg = remember("surprise-sheet", (shown.found, shown.of_pitch, int(notes[0]), width), work)
    show_on_paper(svg)
    st.caption(
        f"The melody from {shown.found.place(int(notes[0]))}, with bars counted as they are "
        "played. Here and above, notes are named in the piece's own key, and not the picture's. "
        "Dark notes were expected, and orange ones were not."
    )


def show_ranking(matches: list[StyleMatch]) -> None:
    """The styles, from the one that predicts the piece best."""
    rows = (
        f"| {each.name} | **{each.bits:.2f}** | {each.pitch_bits:.2f} | {each.rhythm_bits:.2f} |"
        for each in matches
    )
    st.markdown(
        f"The nearest is **{matches[0].name}**.\n\n| Style | Bits a note | Pitch | Rhythm |\n"
        "|---|---|---|---|\n" + "\n".join(rows)
    )
    st.caption(
        "Each style predicts the melody from long-term memory alone, and fewer bits are nearer. "
        "One of them comes first even if the piece belongs to none."
    )


def download_table(found: PieceSurprise) -> None:
    """A button for the figures of every note that is shown."""
    title = found.melody.title
    st.download_button(
        "Surprise as CSV",
        lambda: surprise_csv([("", title, found.rows())]),
        f"{safe_stem(title, 'music')} surprise.csv",
        "text/csv",
        help="A row for each note, in the piece's own key.",
        on_click="ignore",
        width="stretch",
    )
