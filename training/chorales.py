"""Bach's four-part chorales, cut into the harmonizer's steps, with chords found by templates."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from lxml import etree

from musiclib.corpus.builtin import corpus_folder
from musiclib.harmony.harmonizing.chords import OUTSIDE, Chord, ChordTable, every_chord
from musiclib.harmony.harmonizing.steps import Step, cut_into_steps
from musiclib.score.io.read import parse_scores, read_score
from musiclib.score.melody import melody
from musiclib.score.model import Ints, Score

VOICES = ("Soprano", "Alto", "Tenor", "Bass")
_SAME_TUNE_SHARE = 0.3  # of the shorter tune's runs of six intervals
_MARKED_OCTAVE = 8


@dataclass(frozen=True, eq=False)
class Chorale:
    """A chorale, with the chord and the four pitches of each step of its tune."""

    score: Score
    tune: Score
    steps: list[Step]
    chords: list[Chord]
    voices: Ints
    is_held_out: bool = False


def chorales() -> list[Chorale]:
    """Every chorale for four voices alone. The settings of every fifth tune are held out."""
    pieces = []
    for file in sorted(corpus_folder().glob("bach/*.mxl")):
        score = read_score(file)
        if score.part_names == VOICES:
            tune = melody(score, part=0)
            marked = np.searchsorted(tune.onset_quarters, _fermatas(file) + 0.01) - 1
            steps = cut_into_steps(tune, sorted({*marked.tolist(), len(tune) - 1} - {-1}))
            voices = pitches_at(score, [step.start for step in steps])
            pieces.append(Chorale(score, tune, steps, chords_at(score, steps), voices))
    tunes = _tune_numbers([piece.tune for piece in pieces])
    return [replace(each, is_held_out=n % 5 == 0) for each, n in zip(pieces, tunes, strict=True)]


def _fermatas(file: Path) -> np.ndarray:
    """When the soprano's fermatas are played. A ``Score`` has none, so they go in as an octave."""
    with zipfile.ZipFile(file) as archive:
        name = next(each for each in archive.namelist() if "." in each and "META-INF" not in each)
        root = etree.fromstring(archive.read(name))
    for octave in root.findall("part[1]//fermata/../../pitch/octave"):
        octave.text = str(_MARKED_OCTAVE)
    marked = parse_scores(etree.tostring(root), "marked.musicxml")[0]
    return marked.onset_quarters[marked.pitch >= 12 * _MARKED_OCTAVE + 11]


def _tune_numbers(tunes: Sequence[Score]) -> list[int]:
    """A number for each tune, shared by its variants in any key."""
    runs = []
    for tune in tunes:
        on_beats = tune.pitch[tune.onset_quarters % 1 == 0]
        moves = [move for move in np.diff(on_beats).tolist() if move]
        runs.append({tuple(moves[at : at + 6]) for at in range(len(moves) - 5)})
    groups = np.arange(len(tunes))
    for index, own in enumerate(runs):
        for earlier, other in enumerate(runs[:index]):
            if len(own & other) > _SAME_TUNE_SHARE * min(len(own), len(other)):
                groups[groups == groups[index]] = groups[earlier]
    return np.unique(groups, return_inverse=True)[1].tolist()


def pitches_at(score: Score, times: Sequence[float] | np.ndarray) -> Ints:
    """The pitch that each part last began at each time, of shape (times, parts)."""
    columns = []
    for part in range(len(score.part_names)):
        own = score.part == part
        latest = np.searchsorted(score.onset_quarters[own], np.add(times, 0.01)) - 1
        columns.append(score.pitch[own][latest.clip(0)])
    return np.column_stack(columns)


def chords_at(score: Score, steps: Sequence[Step]) -> list[Chord]:
    """The chord that best holds the notes on each beat, or after it if those are suspended."""
    table = _root_positions()
    holds = table.role != OUTSIDE
    starts = np.array([step.start for step in steps])
    later = starts + [min(step.pulse, (step.end - step.start) / 2) for step in steps]
    chords = []
    for step, *both in zip(steps, pitches_at(score, starts), pitches_at(score, later), strict=True):
        degrees = (np.array(both) - step.key.tonic) % 12
        fits = []
        for sounding in degrees:
            missing = holds & ~np.isin(np.arange(12), sounding)
            weights = np.array([3, 2, 0.6, 3, 0])[table.role]  # a fifth is often left out
            fits.append(-3 * (~holds[:, sounding]).sum(axis=1) - (missing * weights).sum(axis=1))
        on_beat, after = fits
        fit = np.maximum(on_beat + 0.1 * after, after + 0.1 * on_beat - 1)
        best = (fit + 0.05 * (table.degree == degrees[0, -1])).argmax()
        roles = [each for each in table.role[best, degrees[:, -1]] if each != OUTSIDE]
        chords.append(table.chords[best]._replace(inversion=int(roles[0]) if roles else 0))
    return chords


@cache
def _root_positions() -> ChordTable:
    return ChordTable([chord for chord in every_chord() if not chord.inversion])
