"""Songs as images: time runs across, pitch runs up, and brighter means longer.

The melody form is that of Asdar, Iyer, Kaufer, Palwayi and Zhang (2018): one lit pixel a column,
blue for a note and red for a rest. The polyphonic form lights every sounding note, blue where it
is struck and green where it is held. docs/formats.md gives the details.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from musiclib.errors import MusiclibError
from musiclib.score.image.chords import column_spans
from musiclib.score.image.columns import REST, melody_columns
from musiclib.score.image.shades import DIMMEST, shade
from musiclib.score.melody import melody
from musiclib.score.model import BarRun, Floats, Ints, Score
from musiclib.score.theory import MIDDLE_C, Key

Pixels = NDArray[np.uint8]

RED, GREEN, BLUE = range(3)
ARTICLE_ROWS = 24
LIT = 48  # a pixel is lit if any channel reaches this

_SILENT, _STRUCK, _HELD = range(3)
_LANES = 8  # voices that may double one pitch
_LANE_CODES = 3 ** (_LANES // 2)  # fits a colour channel, below DIMMEST
_LANE_PLACES = 3 ** np.arange(_LANES)


@dataclass(frozen=True, eq=False)
class SongImage:
    """A piece as ``pixels`` of shape (rows, columns, 3). The bottom row is ``lowest_pitch``."""

    pixels: Pixels
    duration_quarters: Floats  # of each column
    lowest_pitch: int
    polyphonic: bool
    bars: BarRun
    tempo_bpm: float
    title: str = ""
    key: Key | None = None

    @property
    def edges_quarters(self) -> Floats:
        """When each column starts, and when the last one ends."""
        return np.concatenate([[0.0], np.cumsum(self.duration_quarters)])

    def score(self) -> Score:
        """The notes that the picture shows."""
        row, first, stop = _read_voices(self.pixels[::-1], self.polyphonic)
        edges = self.edges_quarters
        single = stop - first == 1
        score = Score(
            edges[first],
            np.where(single, self.duration_quarters[first], edges[stop] - edges[first]),
            self.lowest_pitch + row,
            np.zeros_like(row),
            title=self.title,
            bar_runs=(self.bars,),
            known_key=self.key,
        )
        return score.select(np.isin(score.pitch, range(128))).at_tempo(self.tempo_bpm)

    def png(self) -> bytes:
        """The picture as a PNG file that ``read_score`` opens."""
        from musiclib.score.image.png import png_bytes

        return png_bytes(self)


def song_image(score: Score, *, polyphonic: bool = False, fold: bool = False) -> SongImage:
    """A picture of the melody, or of every voice, at the pitch given; see ``Score.in_c``.

    ``fold`` moves notes by octaves into the article's 24 rows.
    """
    if not len(score):
        raise MusiclibError("There are no notes to draw.")
    notes = score if polyphonic else melody(score)
    if fold:
        notes = _folded(notes)
    lowest, rows = _frame(notes.pitch, from_c=polyphonic)
    pixels, lengths = (_draw_voices if polyphonic else _draw_melody)(notes, lowest, rows)
    resting = np.flatnonzero(~pixels.any(axis=(0, 2)))
    pixels[0, resting, RED] = shade(lengths[resting])
    return SongImage(
        pixels[::-1].copy(),
        lengths,
        lowest,
        polyphonic,
        score.bar_runs[0],
        score.tempo_bpm,
        score.title,
        score.key,
    )


def _frame(pitch: Ints, *, from_c: bool) -> tuple[int, int]:
    """The lowest pitch and the rows: whole octaves, from a C unless that would cost another."""
    low, high = int(pitch.min()), int(pitch.max())
    lowest_c = low // 12 * 12
    rows = max(ARTICLE_ROWS, (high - (lowest_c if from_c else low)) // 12 * 12 + 12)
    if high >= lowest_c + rows:
        return low, rows
    return (lowest_c - 12 if lowest_c > MIDDLE_C and high < lowest_c + 12 else lowest_c), rows


def _folded(score: Score) -> Score:
    """The notes moved by octaves into the two octaves that already hold most of them."""
    if np.ptp(score.pitch) < ARTICLE_ROWS:
        return score
    bottoms = np.arange(0, 108, 12)
    held = [np.sum((score.pitch >= each) & (score.pitch < each + ARTICLE_ROWS)) for each in bottoms]
    bottom = bottoms[np.argmax(held)]
    octave = np.clip((score.pitch - bottom) // 12, 0, 1)
    return replace(score, pitch=bottom + 12 * octave + score.pitch % 12)


def _draw_melody(line: Score, lowest: int, rows: int) -> tuple[Pixels, Floats]:
    columns = melody_columns(line)
    pixels = np.zeros((rows, len(columns), 3), np.uint8)
    notes = np.flatnonzero(columns.pitch != REST)
    where = columns.pitch[notes] - lowest, notes
    pixels[*where, BLUE] = shade(columns.duration_quarters[notes])
    # Too faint to see, this keeps the piece in tune when a paint program drops the metadata.
    pixels[*where, GREEN] = lowest % 12
    return pixels, columns.duration_quarters


def _draw_voices(score: Score, lowest: int, rows: int) -> tuple[Pixels, Floats]:
    lengths, first, stop = column_spans(score)
    codes = np.zeros((rows, len(lengths)), np.uint16)  # each lane's state is a base-3 digit
    struck = np.zeros(codes.shape, bool)
    for row, start, end, lane in zip(
        score.pitch - lowest, first, stop, score.unison_lanes(), strict=True
    ):
        if lane < _LANES and start < end:
            codes[row, start] += _STRUCK * int(_LANE_PLACES[lane])
            codes[row, start + 1 : end] += _HELD * int(_LANE_PLACES[lane])
            struck[row, start] = True
    row, column = np.nonzero(codes)
    main = np.where(struck[row, column], BLUE, GREEN)
    # A lone voice needs no code, so its colour stays pure.
    doubled = np.where(codes[row, column] < 3, 0, codes[row, column])
    pixels = np.zeros((*codes.shape, 3), np.uint8)
    pixels[row, column, BLUE + GREEN - main], pixels[row, column, RED] = divmod(
        doubled, _LANE_CODES
    )
    pixels[row, column, main] = shade(lengths)[column]
    return pixels, lengths


def _read_voices(pixels: Pixels, polyphonic: bool) -> tuple[Ints, Ints, Ints]:
    """Each note's row, first column, and the column after its last. Row 0 is the lowest."""
    row, column = np.nonzero(pixels.max(axis=2) >= LIT)
    colour = pixels[row, column].astype(np.int64)
    main = BLUE - colour[:, ::-1].argmax(axis=1)
    row, column, colour, main = (each[main != RED] for each in (row, column, colour, main))
    spare = colour[np.arange(len(main)), BLUE + GREEN - main]
    codes = spare * _LANE_CODES + colour[:, RED]
    is_coded = polyphonic & (codes >= 3) & (np.maximum(spare, colour[:, RED]) < DIMMEST)
    codes = np.where(is_coded, codes, np.where(main == GREEN, _HELD, _STRUCK))

    spans = []
    for place in _LANE_PLACES[codes.max(initial=1) >= _LANE_PLACES]:
        states = codes // place % 3
        rows, columns, states = (each[states != _SILENT] for each in (row, column, states))
        follows = (np.diff(rows, prepend=-1) == 0) & (np.diff(columns, prepend=-1) == 1)
        starts = np.flatnonzero((states == _STRUCK) | ~follows)
        counts = np.diff(starts, append=len(states))
        spans.append([rows[starts], columns[starts], columns[starts] + counts])
    row, first, stop = np.hstack(spans)
    return row, first, stop
