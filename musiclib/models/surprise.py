"""How surprising each note of a piece is to a listener who knows a style.

No figure depends on a later note of the line: the key and the octave follow the notes so far, and
the candidates come from the style and from those notes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from musiclib.csv_file import csv_bytes
from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.models.information import Surprise
from musiclib.models.keys import KeyView, followed_keys, key_index, key_views
from musiclib.models.line import MIDDLE_PITCH, PITCHES, Line
from musiclib.models.protocol import MelodyModel
from musiclib.models.registry import SURPRISE_MODEL, Memory, check_order, model_info
from musiclib.models.style import Profile, Style, as_style
from musiclib.progress import Progress, reporting
from musiclib.score.image.columns import REST
from musiclib.score.io.pieces import Music
from musiclib.score.io.read import read_score
from musiclib.score.key import KEYS
from musiclib.score.melody import melody
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.score.notation.spelling import letter_and_octave, spellings
from musiclib.score.theory import Key, spell

_NOTE_FIELDS = ("onset", "duration", "pitch", "probability", "bits", "entropy", "rhythm_bits")
_MARGIN = 6  # semitones of candidates beyond the pitches met so far, which grow by steps of this
_EDGE_PROBABILITY, _EDGE_DECAY = 1e-4, 0.85  # just past the candidates, and for each semitone more


@dataclass(frozen=True, eq=False)
class PieceSurprise(Surprise):
    """The result of ``surprise``. Every array has an entry for each note of ``melody``.

    Attributes
    ----------
    melody : Score
        The line that was measured, at the piece's own onsets and pitches.
    probability, bits, entropy : ndarray, shape (notes,)
        Of each pitch: its probability, its information content, and the uncertainty before it.
    rhythm_bits : ndarray, shape (notes,)
        The information content of each note's length, and of any rest before it.
    distributions : ndarray, shape (notes, 128)
        The probability of every MIDI pitch at each note.
    """

    melody: Score
    rhythm_bits: Floats

    @property
    def mean_bits(self) -> float:
        """The mean information content of a pitch."""
        return float(self.bits.mean())

    def expected(self, note: int, count: int = 3) -> list[tuple[int, float]]:
        """The likeliest pitches at a note, each with its probability."""
        row = self.distributions[note]
        return [(at, float(row[at])) for at in np.argsort(-row, kind="stable")[:count].tolist()]

    def name(self, note: int, pitch: int | None = None) -> str:
        """The name of a note as it is written, or of another ``pitch`` in its place."""
        tune = self.melody
        if pitch is not None and pitch != tune.pitch[note]:
            tune = replace(tune, pitch=np.where(np.arange(len(tune)) == note, pitch, tune.pitch))
        fifths = int(spellings(tune)[note])
        return f"{spell(fifths)}{letter_and_octave(int(tune.pitch[note]), fifths)[2]}"

    def place(self, note: int) -> str:
        """Such as ``bar 3, beat 2.5``, counting bars as they are played and a pickup as bar 0."""
        onset, tune = self.melody.onset_quarters[note], self.melody
        starts = tune.bar_starts_quarters()
        bar = max(int(starts.searchsorted(onset + EPSILON_QUARTERS)) - 1, 0)
        runs = [run for run in tune.bar_runs if run.downbeat_quarters < onset + EPSILON_QUARTERS]
        beat = 1 + (onset - starts[bar]) / runs[-1].meter.beat_quarters
        return f"bar {bar + (starts[0] > -EPSILON_QUARTERS)}, beat {round(beat, 2):g}"

    def most_surprising(self, count: int = 5, *, rhythm: bool = False) -> list[int]:
        """The notes with the most bits of pitch or of rhythm. The first note is left out."""
        bits = self.rhythm_bits if rhythm else self.bits
        return (1 + np.argsort(-bits[1:], kind="stable")[:count]).tolist()

    def rows(self) -> list[dict[str, float]]:
        """A row for each note, as ``pandas.DataFrame`` takes them. Times are in quarter notes."""
        tune = self.melody
        columns = (
            *(tune.onset_quarters.round(6), tune.duration_quarters.round(6), tune.pitch),
            self.probability,
            *(each.round(6) for each in (self.bits, self.entropy, self.rhythm_bits)),
        )
        rows = zip(*(each.tolist() for each in columns), strict=True)
        return [dict(zip(_NOTE_FIELDS, row, strict=True)) for row in rows]


def surprise_csv(pieces: Iterable[tuple[str, str, list[dict[str, float]]]]) -> bytes:
    """A CSV file with a row for each note of these pieces, given as (file, title, rows)."""
    rows = ([file, title, *row.values()] for file, title, notes in pieces for row in notes)
    return csv_bytes(["file", "title", *_NOTE_FIELDS], rows)


def surprise(
    piece: Score | StrPath,
    corpus: Style | Music,
    *,
    model: str = SURPRISE_MODEL,
    order: int | None = None,
    memory: Memory = "both",
    key: Key | str | None = None,
    part: int | None = None,
    progress: Progress | None = None,
) -> PieceSurprise:
    """Give each note of a piece's melody its probability, information content and entropy.

    Parameters
    ----------
    piece : Score or path
    corpus : Style, Score, path, or iterable of them
        The music that the listener knows. Give a ``Style`` to measure many pieces.
    model : str
        ``"neural"``, ``"viewpoints"`` or ``"plain"``.
    order : int, optional
        The most notes that a Markov context holds, 0 to 12. By default, the model's usual best.
    memory : str
        ``"long"`` counts the corpus, ``"short"`` the piece so far, and ``"both"`` both.
    key : Key or str, optional
        By default it is followed from the key signature and the notes so far.
    part : int, optional
        Measure this part's top line, counted from 0, and not the melody.
    progress : callable, optional
        Called many times a second with the fraction done. An exception from it stops the job.

    Returns
    -------
    PieceSurprise

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> pitches = [60, 62, 64, 65, 67, 65, 64, 62, 70, 60]
    >>> tune = Score.from_notes((at, 1, pitch) for at, pitch in enumerate(pitches))
    >>> found = surprise(tune, builtin_set("nursery"))
    >>> 8 in found.most_surprising(2), found.expected(8)[0][0]
    (True, 60)
    """
    info = model_info(model, melody_only=True)
    order = info.usual_order if order is None else check_order(order)
    score = read_score(piece)
    if not len(score):
        raise MusiclibError("There are no notes to measure.")
    with reporting(progress) as advance:
        tune = melody(score, part=part)
        keys = followed_keys(tune) if key is None else _named_key(Key.parse(key), len(tune))
        style, line = as_style(corpus), Line.of_melody(tune)
        fitted = style.model(model, memory)
        distributions = _pitch_distributions(fitted, line, keys, order, style.profile)
        advance(0.8)
        rhythm_bits = _rhythm_bits(fitted, line, keys, order, style.profile.rhythms)
    return PieceSurprise(np.arange(PITCHES), distributions, tune.pitch, tune, rhythm_bits)


def _named_key(key: Key, notes: int) -> Floats:
    return np.eye(len(KEYS))[np.full(notes, key_index(key))]


def _pitch_distributions(
    model: MelodyModel, line: Line, keys: Floats, order: int, profile: Profile
) -> Floats:
    """The distributions (notes, 128), averaged over the likely keys."""
    mixed = np.zeros((len(keys), PITCHES))
    for view in key_views(line, keys, to_c=True, first_centre=MIDDLE_PITCH):
        bounds = _candidate_bounds(view, profile)
        for lowest, highest in np.unique(bounds, axis=0).tolist():
            alike = view.only((bounds == (lowest, highest)).all(axis=1))
            moved = np.arange(PITCHES) + view.shift
            nearest = np.clip(moved, lowest, highest)
            inside = alike.predict_symbols(model, order, np.arange(lowest, highest + 1))
            outside = _EDGE_PROBABILITY * _EDGE_DECAY ** np.abs(moved - nearest)
            predicted = np.where(moved == nearest, inside[:, nearest - lowest], outside)
            mixed[alike.notes] += alike.weights[:, None] * predicted
    # The models predict a first note's pitch class. Its octave is where the style's pieces start.
    classes = np.arange(PITCHES) % 12
    mixed[0] = np.bincount(classes, mixed[0])[classes] * profile.register
    return mixed / mixed.sum(axis=1, keepdims=True)


def _candidate_bounds(view: KeyView, profile: Profile) -> Ints:
    """The lowest and highest candidates (notes, 2), around the style's and the earlier pitches."""
    earlier = np.append(profile.lowest, view.line.note_symbols[: view.notes[-1]])
    below = profile.lowest - np.minimum.accumulate(earlier)
    above = np.maximum(np.maximum.accumulate(earlier) - profile.highest, 0)
    room = _MARGIN * (1 + (np.column_stack([below, above])[view.notes] + _MARGIN // 2) // _MARGIN)
    return np.clip(room * (-1, 1) + (profile.lowest, profile.highest), 0, PITCHES - 1)


def _rhythm_bits(
    model: MelodyModel, line: Line, keys: Floats, order: int, alphabet: Ints
) -> Floats:
    """Rhythm owes little to the key, so only the likeliest is used."""
    line = _with_nearest_lengths(line, alphabet)
    targets, bits = alphabet.searchsorted(line.rhythm), np.zeros(len(keys))
    likeliest = np.eye(len(KEYS))[keys.argmax(axis=1)]
    for view in key_views(line, likeliest, to_c=True, first_centre=MIDDLE_PITCH):
        starts = np.append(0, view.events[:-1] + 1)  # of each note, or of the rest before it
        first, stop = int(starts[view.notes[0]]), int(view.events[view.notes[-1]]) + 1
        predicted = model.predict_rhythms(
            view.line[:stop], order=order, alphabet=alphabet, first=first
        )
        by_event = -np.log2(predicted[np.arange(stop - first), targets[first:stop]])
        by_note = np.add.reduceat(by_event, starts[view.notes[0] : view.notes[-1] + 1] - first)
        bits[view.notes] = by_note[view.notes - view.notes[0]]
    return bits


def _with_nearest_lengths(line: Line, alphabet: Ints) -> Line:
    """The line with each length rounded, by ratio, to a note's or a rest's in the alphabet."""
    length = line.length.copy()
    for is_rest in (False, True):
        known, events = alphabet[alphabet % 2 == is_rest] // 2, (line.symbol == REST) == is_rest
        length[events] = known[np.sqrt(known[:-1] * known[1:]).searchsorted(length[events])]
    return replace(line, length=length)
