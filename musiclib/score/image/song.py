"""Songs as images: time runs across, pitch runs up, and brighter means longer.

The melody form is that of Asdar, Iyer, Kaufer, Palwayi and Zhang (2018): one lit pixel a column,
blue for a note and red for a rest. The polyphonic form lights every sounding note, blue where it
is struck and green where it is held. docs/formats.md gives the details.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.limits import COMMAND_LIMITS, Limits
from musiclib.score.image.columns import REST, column_spans, melody_columns
from musiclib.score.image.shades import (
    BLUE,
    DIMMEST,
    GREEN,
    LIT,
    RED,
    Pixels,
    brightness,
    shade,
    shade_length,
)
from musiclib.score.melody import melody
from musiclib.score.model import Score
from musiclib.score.notes import Floats, Ints
from musiclib.score.theory import MIDDLE_C, Key
from musiclib.score.timeline import BarRun, KeySignature, Tempo, clock_seconds

ARTICLE_ROWS = 24

_BLOCK_CELLS = 300_000  # a large picture is worked on a few rows at a time
_SILENT, _STRUCK, _HELD = range(3)
_LANES = 8  # voices that may double one pitch
_LANE_CODES = 3 ** (_LANES // 2)  # fits a colour channel, below DIMMEST
_LANE_PLACES = 3 ** np.arange(_LANES)


@dataclass(frozen=True, eq=False)
class SongImage:
    """A piece as a picture, with what is needed to play it.

    Attributes
    ----------
    pixels : ndarray of uint8, shape (rows, columns, 3)
        One pixel a cell. The bottom row is ``lowest_pitch``.
    duration_quarters : ndarray of float, shape (columns,)
    """

    pixels: Pixels = field(repr=False)
    duration_quarters: Floats = field(repr=False)
    lowest_pitch: int
    polyphonic: bool
    bar_runs: tuple[BarRun, ...] = field(default=(BarRun(),), repr=False)
    tempos: tuple[Tempo, ...] = field(default=(Tempo(),), repr=False)
    key_signatures: tuple[KeySignature, ...] = field(default=(), repr=False)
    title: str = ""
    key: Key | None = None

    @property
    def tempo_bpm(self) -> float:
        """The opening tempo, in quarter notes a minute."""
        return self.tempos[0].bpm

    @property
    def edges_quarters(self) -> Floats:
        """When each column starts, and when the last one ends."""
        return np.concatenate([[0.0], np.cumsum(self.duration_quarters)])

    @property
    def edges_s(self) -> Floats:
        """The same times on the clock, following the tempo changes."""
        return clock_seconds(self.tempos, self.edges_quarters)

    def score(self) -> Score:
        """The notes that the picture shows."""
        upright = self.pixels[::-1]
        row, first, stop = np.hstack(
            [
                _read_voices(upright[rows], self.polyphonic) + np.array([[rows.start], [0], [0]])
                for rows in _row_blocks(*upright.shape[:2])
            ]
        )
        edges = self.edges_quarters
        single = stop - first == 1
        score = Score(
            edges[first],
            np.where(single, self.duration_quarters[first], edges[stop] - edges[first]),
            self.lowest_pitch + row,
            np.zeros_like(row),
            title=self.title,
            bar_runs=self.bar_runs,
            tempos=self.tempos,
            key_signatures=self.key_signatures,
            known_key=self.key,
        )
        return score.select(np.isin(score.pitch, range(128)))

    def png(self, *, enlarged: bool = False) -> bytes:
        """The picture as a PNG file that ``read_score`` opens.

        Parameters
        ----------
        enlarged : bool
            Draw each cell as a square of up to 16 pixels, to look at or paint on.
        """
        from musiclib.score.image.png import png_bytes

        lengths, (opening, *later_runs) = self.duration_quarters, self.bar_runs
        rare = np.flatnonzero(shade_length(shade(lengths)) != lengths)
        details = {
            "polyphonic": self.polyphonic,
            "lowest_pitch": self.lowest_pitch,
            "meter": str(opening.meter),
            "downbeat_quarters": opening.downbeat_quarters,
            "tempo_bpm": self.tempo_bpm,
            "key": self.key and str(self.key),
            "title": self.title,
            "rare_lengths": list(zip(rare.tolist(), lengths[rare].tolist(), strict=True)),
            "meter_changes": [(run.downbeat_quarters, str(run.meter)) for run in later_runs],
            "tempo_changes": [(each.start_quarters, each.bpm) for each in self.tempos[1:]],
            "key_signatures": [(k.start_quarters, k.sharps, k.mode) for k in self.key_signatures],
        }
        return png_bytes(self.pixels, details, enlarged=enlarged)


def song_image(
    score: Score, *, polyphonic: bool = False, fold: bool = False, limits: Limits = COMMAND_LIMITS
) -> SongImage:
    """Draw a score as a song image, at the pitch given; see ``Score.in_c``.

    Parameters
    ----------
    score : Score
    polyphonic : bool
        Draw every voice, not the melody alone.
    fold : bool
        Move notes by octaves into the article's 24 rows.
    limits : Limits
        Bounds the picture's size.

    Returns
    -------
    SongImage

    Examples
    --------
    >>> image = song_image(Score.from_notes([(0, 1, 60), (2, 2, 67)]))
    >>> image.pixels.shape, image.score().notes()
    ((24, 3, 3), [(0.0, 1.0, 60), (2.0, 2.0, 67)])
    """
    if not len(score):
        raise MusiclibError("There are no notes to draw.")
    notes = score if polyphonic else melody(score)
    if fold:
        notes = _folded(notes)
    lowest, rows = _frame(notes.pitch, from_c=polyphonic)
    pixels, lengths = (_draw_voices if polyphonic else _draw_melody)(notes, lowest, rows, limits)
    resting = np.flatnonzero(brightness(pixels).max(axis=0) == 0)
    pixels[0, resting, RED] = shade(lengths[resting])
    return SongImage(
        pixels[::-1].copy(),
        lengths,
        lowest,
        polyphonic,
        notes.bar_runs,
        notes.tempos,
        notes.key_signatures,
        score.title,
        score.key,
    )


def _row_blocks(rows: int, columns: int) -> list[slice]:
    step = max(1, _BLOCK_CELLS // max(columns, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]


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


def _draw_melody(line: Score, lowest: int, rows: int, limits: Limits) -> tuple[Pixels, Floats]:
    columns = melody_columns(line)
    limits.check_pixels(rows * len(columns))
    pixels = np.zeros((rows, len(columns), 3), np.uint8)
    notes = np.flatnonzero(columns.pitch != REST)
    where = columns.pitch[notes] - lowest, notes
    pixels[*where, BLUE] = shade(columns.duration_quarters[notes])
    # Too faint to see, this keeps the piece in tune when a paint program drops the metadata.
    pixels[*where, GREEN] = lowest % 12
    return pixels, columns.duration_quarters


def _draw_voices(score: Score, lowest: int, rows: int, limits: Limits) -> tuple[Pixels, Floats]:
    lengths, first, stop = column_spans(score)
    limits.check_pixels(rows * len(lengths))
    lanes = score.unison_lanes()
    drawn = (lanes < _LANES) & (first < stop)
    row, first, stop = score.pitch[drawn] - lowest, first[drawn], stop[drawn]
    # Each lane's state is a base-3 digit of a cell's code. The codes are sums of their changes.
    place = _LANE_PLACES[lanes[drawn]].astype(np.int16)
    codes = np.zeros((rows, len(lengths) + 1), np.int16)
    for column, change in ((first, _STRUCK), (first + 1, _HELD - _STRUCK), (stop, -_HELD)):
        np.add.at(codes, (row, column), change * place)
    codes = np.cumsum(codes, axis=1, out=codes)[:, :-1]
    struck = np.zeros(codes.shape, bool)
    struck[row, first] = True
    pixels, shades = np.zeros((*codes.shape, 3), np.uint8), shade(lengths)
    for block in _row_blocks(*codes.shape):
        row, column = np.nonzero(codes[block])
        row += block.start
        main = np.where(struck[row, column], BLUE, GREEN)
        # A lone voice needs no code, so its colour stays pure.
        doubled = np.where(codes[row, column] < 3, 0, codes[row, column])
        pixels[row, column, BLUE + GREEN - main] = doubled // _LANE_CODES
        pixels[row, column, RED] = doubled % _LANE_CODES
        pixels[row, column, main] = shades[column]
    return pixels, lengths


def _read_voices(pixels: Pixels, polyphonic: bool) -> Ints:
    """Shape (3, notes): each note's row, first column, and the column after its last."""
    row, column = np.nonzero(brightness(pixels) >= LIT)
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
    return np.hstack(spans)
