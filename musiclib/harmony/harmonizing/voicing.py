"""Choosing the chords and the three lower voices together, by a beam search over the steps.

Costs are in nats. How far voices move and lie apart is learned; the rest are a textbook's rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from musiclib.harmony.harmonizing.chords import FIFTH, KINDS, OUTSIDE, ROOT, SEVENTH, THIRD, Chord
from musiclib.harmony.harmonizing.model import WIDEST, Model
from musiclib.harmony.harmonizing.progression import Progression
from musiclib.harmony.harmonizing.steps import SLACK_QUARTERS, Place, Step
from musiclib.score.model import Floats, Ints
from musiclib.score.notes import Bools
from musiclib.score.theory import Key

RANGES = {"Alto": range(55, 75), "Tenor": range(48, 68), "Bass": range(40, 61)}
_VOICES = np.arange(3)
_FALLS, _RISES = 1, 2  # the tendencies of a seventh and a leading tone; other notes have 0
_MOST_FIFTHS = 40  # between any two spellings
_SHORTLIST = 11
_BEAM = 48
# The most probable chords are the same few, so a fresh one is favoured while there are too few.
_REPEAT_COST, _ENOUGH_CHORDS = 4.5, (2, 10)  # by the first step, and by the last
_CHORD_WEIGHT = 2.2  # of the chords' scores, against the voices' costs
_PARALLEL_COST = 40.0
_MOVE_WEIGHTS = (0.8, 0.8, 0.5)  # the chords' scores already speak for the bass
_LEADING_KINDS = [KINDS.index(each) for each in KINDS if "diminished" in each]
_LOWEST_TOP, _HIGHEST_TOP = 59, 79  # of the tune's median pitch, before it is thought of as moved


class Voicing(NamedTuple):
    """A chord, and the pitches and spellings of its alto, tenor and bass."""

    chord: Chord
    pitches: tuple[int, ...]
    spellings: tuple[int, ...]


@dataclass(frozen=True)
class _Options:
    """Ways to set one step. The arrays of shape (options, 3) run from the alto down."""

    chord: Ints
    pitch: Ints
    spelling: Ints
    tendency: Ints
    cost: Floats

    @property
    def code(self) -> Ints:
        """Each note as a number, so that the difference of two indexes ``_melodic_costs``."""
        return 9 * ((2 * _MOST_FIFTHS + 1) * self.pitch + self.spelling)

    def take(self, rows: Ints) -> "_Options":
        return _Options(*(column[rows] for column in vars(self).values()))


def choose_voicings(model: Model, steps: Sequence[Step], progression: Progression) -> list[Voicing]:
    """The best setting of each step, among the chords that ``progression`` shortlists."""
    shortlists = progression.shortlists(_SHORTLIST)
    octaves = _octaves_to_soprano(steps)
    beams: list[tuple[_Options, Ints]] = []
    totals = np.zeros(1)
    # Whether each path in the beam has used each chord, in any inversion.
    table = progression.table
    _, family = np.unique(12 * table.kind + table.degree, return_inverse=True)
    uses = np.zeros((1, family.max() + 1), bool)
    for index, step in enumerate(steps):
        options = _options(model, step, octaves[index], progression, shortlists[index])
        costs = (options.cost - _CHORD_WEIGHT * progression.scores[index, options.chord])[None]
        if step.place < Place.PENULTIMATE or index == len(steps) - 2:
            expected = np.interp(index, (0, len(steps)), _ENOUGH_CHORDS)
            is_poor = np.count_nonzero(uses, axis=1)[:, None] < expected
            costs = costs + _REPEAT_COST * (is_poor & uses[:, family[options.chord]])
        if beams:
            before, parents = beams[-1]
            costs = costs + _move_costs(model, steps[index - 1], before, step, options)
            pairs = np.ix_(before.chord, options.chord)
            costs -= _CHORD_WEIGHT * progression.transitions(index)[pairs]
            if index > 1:
                costs += _line_costs(beams[-2][0].take(parents), before, options)
        costs = costs + totals[:, None]
        totals = costs.min(axis=0)
        kept = _varied_best(totals, options.chord)
        beams.append((options.take(kept), costs.argmin(axis=0)[kept]))
        totals, uses = totals[kept], uses[beams[-1][1]]
        uses[np.arange(len(kept)), family[options.chord[kept]]] = True

    voicings, row = [], int(totals.argmin())
    for options, parents in reversed(beams):
        notes = (tuple(column[row].tolist()) for column in (options.pitch, options.spelling))
        voicings.append(Voicing(table.chords[options.chord[row]], *notes))
        row = parents[row]
    return voicings[::-1]


def _varied_best(totals: Floats, chords: Ints) -> Ints:
    """The cheapest options, and each chord's own cheapest, which the next step may need."""
    order = np.argsort(totals, kind="stable")
    return np.union1d(order[:_BEAM], order[np.unique(chords[order], return_index=True)[1]])


def _octaves_to_soprano(steps: Sequence[Step]) -> list[int]:
    """For each step, the semitones that would bring its phrase into a soprano's range.

    The lower voices are spaced as if the tune were there, so a man's tune sounds among them.
    """

    def octaves(part: Sequence[Step], moved: int, slack: int) -> int:
        middle = np.median([step.pitch for step in part]) + moved
        up = max(0, np.ceil((_LOWEST_TOP - slack - middle) / 12))
        return moved + 12 * int(up - max(0, np.ceil((middle - _HIGHEST_TOP - slack) / 12)))

    overall = octaves(steps, 0, 0)
    moves: list[int] = []
    for index, step in enumerate(steps):
        if step.place >= Place.CADENCE or index == len(steps) - 1:
            phrase = steps[len(moves) : index + 1]
            moves += [octaves(phrase, overall, 4)] * len(phrase)
    return moves


def _options(
    model: Model, step: Step, octave: int, progression: Progression, shortlist: Ints
) -> _Options:
    chords = progression.table.chords
    found = [_doublings(chords[each], step.key, step.pitch % 12) for each in shortlist]
    pitch, spelling, tendency, cost = map(np.concatenate, zip(*found, strict=True))
    above = np.column_stack([np.full(len(pitch), step.pitch + octave), pitch[:, :2]])
    gaps = above - pitch
    cost = cost + 0.4 * model.pitch_cost[_VOICES, pitch].sum(axis=1)
    cost += 0.6 * model.gap_cost[_VOICES, gaps.clip(0, WIDEST)].sum(axis=1)
    cost += 3 * (gaps[:, 0] > 12)
    lowest = min(note.pitch for note in step.notes)
    # Under a tune at the very foot of its range, the alto has no room and may cross.
    top = lowest + max(octave, 0)
    crossing_cost = 8 if top > RANGES["Alto"].start + 2 else 1.5
    cost += (pitch[:, 0] > top) * (crossing_cost + (pitch[:, 0] - top) / 2)
    cost += (pitch[:, 2] > lowest) * (8 + pitch[:, 2] - lowest)
    chord = np.repeat(shortlist, [len(each[0]) for each in found])
    return _Options(chord, pitch, spelling, tendency, cost)


@lru_cache(maxsize=2048)
def _doublings(chord: Chord, key: Key, top: int) -> tuple[Ints, Ints, Ints, Floats]:
    """The columns of ``_Options`` for each way to share out a chord under a pitch class."""
    spellings = np.array(chord.spelled(key))
    role_of = np.full(12, OUTSIDE)
    role_of[spellings * 7 % 12] = range(len(spellings))
    choices = ([p for p in each if role_of[p % 12] != OUTSIDE] for each in RANGES.values())
    pitch = np.array(list(product(*choices)))
    alto, tenor, bass = pitch.T
    is_spaced = (tenor <= alto) & (alto <= tenor + 12) & (bass <= tenor) & (bass < alto)
    pitch = pitch[is_spaced & (role_of[bass % 12] == chord.inversion)]
    role = role_of[pitch % 12]

    is_dominant = KINDS[chord.kind] == "dominant seventh" or (
        KINDS[chord.kind] == "major" and spellings[THIRD] - key.sharps >= 5
    )
    leading = THIRD if is_dominant else ROOT if chord.kind in _LEADING_KINDS else OUTSIDE + 1
    counts = (role[..., None] == np.arange(6)).sum(axis=1)
    counts[:, role_of[top]] += 1
    has_seventh = len(spellings) == 4
    cost = 15.0 * (counts[:, [ROOT, THIRD]] == 0).sum(axis=1)
    cost += (counts[:, FIFTH] == 0) * (4 if chord.inversion else 1 if has_seventh else 3)
    cost += 15 * has_seventh * (counts[:, SEVENTH] != 1)
    cost += 12 * (counts[:, leading] > 1)
    if chord.is_six_four:
        cost += 4 * (counts[:, FIFTH] < 2)
    elif leading != ROOT:
        cost += (counts[:, THIRD] > 1) * (1.2 if KINDS[chord.kind] == "major" else 0.4)
        cost += (counts[:, FIFTH] > 1) * (0.2 if chord.inversion else 0.8)
    usable = cost < cost.min() + 14
    tendency = _FALLS * (role == SEVENTH) + _RISES * (role == leading)
    return pitch[usable], spellings[role][usable], tendency[usable], cost[usable]


def _move_costs(model: Model, last: Step, before: _Options, step: Step, after: _Options) -> Floats:
    """The cost of going from each option to each, of shape (before, after)."""
    was, now = _by_voice(before.pitch)[..., None], _by_voice(after.pitch)[:, None]
    moves = now - was
    leaving, arriving = before.code - 3 * before.tendency, after.code + after.tendency
    cost = np.zeros(moves.shape[1:])
    for voice, table in enumerate(_melodic_costs(model)):
        unmoved = len(table) // 2 - 4  # the entry for no move and no tendencies
        cost += table.take(unmoved + arriving[:, voice] - leaving[:, voice, None])
    spelled_before, spelled = _by_voice(before.spelling), _by_voice(after.spelling)
    is_altered = abs(spelled[:, None, None] - spelled_before[..., None]) == 7  # voice by voice
    false_relations = is_altered & ~is_altered[_VOICES, _VOICES, None]
    overlaps = _count(now[:2] < was[1:]) + _count(now[1:] > was[:2])
    cost += 2 * _count(false_relations.reshape(9, *cost.shape)) + overlaps
    if last.place == Place.CADENCE:
        cost /= 2  # the voices may start afresh
    elif not step.is_held:
        cost += (1.8 if step.accent else 1.0) * (moves[2] == 0)

    upper, lower = [0, 0, 1], [1, 2, 2]
    has_moved = moves != 0
    parallels = _count(
        _stays_perfect(was[upper] - was[lower], now[upper] - now[lower]) & has_moved[lower]
    )
    # The tune is checked from note to note, and also from beat to beat.
    for top in {last.pitch, last.notes[-1].pitch} - {step.pitch}:
        is_fault = _stays_perfect(top - was, step.pitch - now) & has_moved
        if step.place == Place.FINAL:  # 5 to 1 in both, by contrary motion
            is_similar = np.sign(moves[2]) == np.sign(step.pitch - top)
            is_fault[2] &= is_similar | ((step.pitch - now[2]) % 12 != 0)
        parallels += _count(is_fault)
    cost += _PARALLEL_COST * parallels
    leap = step.pitch - last.notes[-1].pitch
    if abs(leap) > 2 and last.end > step.start - SLACK_QUARTERS:  # hidden fifths and octaves
        is_perfect = (step.pitch - now[2]) % 12 % 7 == 0
        cost += 2.5 * (is_perfect & (moves[2] > 0 if leap > 0 else moves[2] < 0))
    return cost


@cache
def _melodic_costs(model: Model) -> list[Floats]:
    """For each voice, a flat table by the move in semitones and in fifths, and both tendencies."""
    move, fifths, before, after = np.ogrid[
        -WIDEST : WIDEST + 1, -_MOST_FIFTHS : _MOST_FIFTHS + 1, :3, :3
    ]
    is_awkward = (abs(fifths) >= 6) & (abs(move) > 1)  # augmented or diminished
    rules = (
        is_awkward * np.where((move == -6) & (after == _RISES), 1.5, 6)
        + (before == _FALLS) * np.where(move == 0, 1.5, 6 * ((move > 0) | (move < -2)))
        + (after == _FALLS) * np.where(abs(move) > 2, 2.5, 0.7 * (move != 0))
    )
    is_unresolved = (before == _RISES) & (after != _RISES) & (move != 1)
    inner = rules + is_unresolved * (1 + 1.5 * (abs(move) > 4))
    bass = rules + 3 * is_unresolved + 4 * ((abs(move) > 7) & (abs(move) != 12))
    voices = zip((inner, inner, bass), _MOVE_WEIGHTS, model.move_cost, strict=True)
    return [(own + weight * learned[move + WIDEST]).ravel() for own, weight, learned in voices]


def _by_voice(notes: Ints) -> NDArray[np.int8]:
    """Rows of single bytes, since most of the harmonizer's time goes on comparing them."""
    return notes.T.astype(np.int8, order="C")


def _count(faults: Bools) -> NDArray[np.int8]:
    return faults.view(np.int8).sum(axis=0, dtype=np.int8)


def _stays_perfect(was: NDArray, now: NDArray) -> Bools:
    """Whether one interval followed by the other makes two fifths or two octaves."""
    was, now = abs(was) % 12, abs(now) % 12
    return np.where(was % 7 == 0, was, -1) == now


def _line_costs(earlier: _Options, before: _Options, after: _Options) -> Floats:
    """What only three steps show: a bass that marks time or leaps on, and chords that seesaw."""
    first, second, third = (_by_voice(each.pitch)[2] for each in (earlier, before, after))
    last_move, move = (second - first)[:, None], third - second[:, None]
    returns = move == -last_move
    leaps_on = (move.astype(np.int16) * last_move >= 20) & (abs(move + last_move) != 12)
    seesaws = earlier.chord[:, None] == after.chord
    return 1.2 * seesaws + returns + (returns & (move == 0)) + 2.5 * leaps_on
