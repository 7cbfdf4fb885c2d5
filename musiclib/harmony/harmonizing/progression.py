"""Scoring chords for a tune: what Bach would do, and rules for what his chorales do not show.

Scores are in nats, on the scale of the model's log probabilities.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from musiclib.harmony.harmonizing.chords import KINDS, OUTSIDE, SEVENTH, Chord, ChordTable
from musiclib.harmony.harmonizing.model import FeatureMaker, Model
from musiclib.harmony.harmonizing.pentatonic import pentatonic_scale
from musiclib.harmony.harmonizing.steps import Note, Place, Step
from musiclib.score.model import Floats, Ints
from musiclib.score.theory import Key

_FORBIDDEN = 30.0  # finite, so that a tune or a pin which leaves no choice is still set
_OFF_FINAL_COST = 12.0  # of a last chord on another root
_CHROMATIC_COST = 5.0  # under a pentatonic tune
_BLOCK_STEPS = 512
_NEARBY_STEPS = 12
_NOISE_SCALE = 0.9  # of the Gumbel noise that gives another reading
_HARSH_KINDS = [KINDS.index(each) for each in KINDS if "dim" in each or each == "major seventh"]
_SOFT_SEVENTHS = [KINDS.index("minor seventh"), KINDS.index("major seventh")]


class Progression:
    """The scores of every chord at each step of one tune.

    Attributes
    ----------
    table : ChordTable
        The model's vocabulary, and then any other chords that are pinned.
    fit : ndarray, shape (steps, chords)
        How well each chord suits each step, before pins and noise.
    scores : ndarray, shape (steps, chords)
        The same, after them.
    """

    def __init__(
        self,
        model: Model,
        steps: Sequence[Step],
        pins: Mapping[int, Chord],
        random: np.random.Generator | None,
    ) -> None:
        self._model, self._steps = model, steps
        known = len(model.vocabulary)
        self.table = ChordTable(list(dict.fromkeys([*model.vocabulary, *pins.values()])))
        self._features = FeatureMaker(self.table, known)
        self._pair_scores: dict[tuple[str, int, int], Floats] = {}
        self._pair_rules = {place: self._rules_for_pairs(place) for place in Place}
        self._clashes = {key: self._clash_table(key) for key in {step.key for step in steps}}

        self.fit = self._learned_fit()
        place_costs = {place: self._place_costs(place) for place in Place}
        for index, step in enumerate(steps):
            self.fit[index] -= self._note_costs(index) + self._scale_costs(index)
            self.fit[index] -= place_costs[step.place]
        for key in self._clashes:
            section = [index for index, step in enumerate(steps) if step.key == key]
            if scale := pentatonic_scale([steps[index] for index in section]):
                self._keep_pentatonic(section, scale)
        # The key is to be heard at once.
        downbeat = next((index for index, step in enumerate(steps) if step.accent == 2), 0)
        self.fit[:downbeat] -= 2 * ~np.isin(self.table.degree, (0, 7))
        self.fit[downbeat] -= 8 * (self.table.degree != 0) + ~self.table.is_stable
        self.fit[:, known:] -= 2 * _FORBIDDEN
        self.scores = self.fit.copy()
        if random:
            self.scores += _NOISE_SCALE * random.gumbel(size=(len(steps), 12))[:, self.table.degree]
            self.scores += (
                _NOISE_SCALE * random.gumbel(size=(len(steps), 12))[:, self.table.bass] / 2
            )
        for index, chord in pins.items():
            self.scores[index] = np.where([each == chord for each in self.table.chords], 0, -np.inf)

    def transitions(self, index: int) -> Floats:
        """The score of each chord at the step before, followed by each at this step."""
        before, step = self._steps[index - 1], self._steps[index]
        total = self._pair_rules[step.place].copy()
        if before.key != step.key:
            return np.zeros_like(total)
        if step.place == Place.FINAL and step.key.mode == "minor":
            # A Picardy third needs a leading tone before it.
            has_seventh, has_third = (self.table.role[:, each] != OUTSIDE for each in (11, 4))
            total -= 4 * (~has_seventh[:, None] & has_third)
        for context in self._features.pair_contexts(before, step):
            if context not in self._pair_scores:
                self._pair_scores[context] = self._model.score([self._features.of_pair(*context)])
            total += self._pair_scores[context]
        return total

    def shortlists(self, count: int) -> list[Ints]:
        """For each step, the chords through which the best whole progressions pass."""
        through = self.scores.copy()
        for index in range(1, len(through)):
            through[index] += (through[index - 1][:, None] + self.transitions(index)).max(axis=0)
        onward = np.zeros(len(self.table))
        for index in range(len(through) - 1, 0, -1):
            onward = (self.transitions(index) + onward + self.scores[index]).max(axis=1)
            through[index - 1] += onward
        best = np.argsort(-through, axis=1, kind="stable")[:, :count]
        return [row[np.isfinite(totals[row])] for row, totals in zip(best, through, strict=True)]

    def _learned_fit(self) -> Floats:
        """In blocks, since the features take twenty times the memory of their sum."""
        blocks = []
        for start in range(0, len(self._steps), _BLOCK_STEPS):
            margin = min(start, _NEARBY_STEPS)
            steps = self._steps[start - margin : start + _BLOCK_STEPS + _NEARBY_STEPS]
            blocks.append(self._model.score(self._features.of_steps(steps))[margin:][:_BLOCK_STEPS])
        return np.concatenate(blocks)

    def _note_costs(self, index: int) -> Floats:
        """The cost of each chord at a step, for the notes that it leaves out or contradicts."""
        step, table = self._steps[index], self.table
        around = self._steps[max(0, index - 1) : index + 2]
        line = sorted({note for each in around for note in each.notes})
        cost = np.zeros(len(table))
        for at, note in enumerate(line):
            is_inside = note in step.notes
            cost += (8 if is_inside else 2) * self._clashes[step.key][note.spelling % 35]
            if is_inside:
                role = table.role[:, (note.pitch - step.key.tonic) % 12]
                cost += (role == OUTSIDE) * _dissonance(step, line, at)
                # A seventh in the tune has to fall.
                later = (each.pitch for each in line[at + 1 :] if each.pitch != note.pitch)
                falls = 0 < note.pitch - next(later, note.pitch) <= 2
                cost += (role == SEVENTH) * (0 if falls else 6 if note == step.notes[0] else 0.5)
        return cost

    def _scale_costs(self, index: int) -> Floats:
        """The cost of each chord at a step, for leaving the scale that the tune is in there."""
        step, table = self._steps[index], self.table
        cost = np.zeros(len(table))
        # A modal tune keeps its own sixth and seventh, though a cadence may take a leading tone.
        nearby = self._steps[max(0, index - _NEARBY_STEPS) : index + _NEARBY_STEPS]
        spellings = {note.spelling for each in nearby for note in each.notes}
        for spelling in spellings:
            is_modal = not -1 <= spelling - step.key.sharps <= 5 + 3 * (step.key.mode == "minor")
            if is_modal and not spellings & {spelling - 7, spelling + 7}:
                cost += 1.5 * self._clashes[step.key][spelling % 35]

        # Bach borrows from the flat side in a modulation, which this tune must invite.
        for flat in range(step.key.sharps - 4, step.key.sharps - 1):
            if flat not in spellings:
                is_in_triad = table.role[:, (7 * flat - step.key.tonic) % 12] < SEVENTH
                cost += 2.5 * is_in_triad * self._clashes[step.key][(flat + 7) % 35]
        return cost

    def _place_costs(self, place: Place) -> Floats:
        """The cost of each chord at a place, for being too weak to close on."""
        table = self.table
        cost = 1.5 * (np.isin(table.kind, _SOFT_SEVENTHS) & (table.degree != 2))
        # Bach's sevenths mostly pass between beats, where the training labels miss them.
        cost -= 1.0 * (table.kind == KINDS.index("dominant seventh"))
        if place >= Place.CADENCE:
            cost += 6 * ~table.is_stable
        if place == Place.CADENCE:
            cost += 0.7 * ~np.isin(table.degree, (0, 7))
        if place == Place.FINAL:
            cost += _FORBIDDEN / 2 * ~table.is_stable + _OFF_FINAL_COST * (table.degree != 0)
            # A tune that ends on its second degree rests on ii, and not on the dominant of V.
            cost += 6 * ((table.degree == 2) & (table.kind == KINDS.index("major")))
        return cost

    def _keep_pentatonic(self, section: list[int], scale: set[int]) -> None:
        """Keep to a scale's chords, and close on the last note, which is such a tune's centre."""
        table, last = self.table, self._steps[section[-1]]
        is_chromatic = np.array([not scale.issuperset(each.degrees) for each in table.chords])
        self.fit[section] -= _CHROMATIC_COST * is_chromatic + 2 * np.isin(table.kind, _HARSH_KINDS)
        final = (last.goal - last.key.tonic) % 12
        if last.place == Place.FINAL and final not in (3, 4):  # the tonic's third can rest on it
            self.fit[section[-1]] += _OFF_FINAL_COST * (table.degree != 0)
            self.fit[section[-1]] -= 2 * _OFF_FINAL_COST * (table.degree != final)
        self.fit[section[-2:]] -= _OFF_FINAL_COST * is_chromatic

    def _clash_table(self, key: Key) -> Floats:
        """For a spelling modulo 35, whether each chord has that letter with another accidental."""
        clashes = np.zeros((35, len(self.table)))
        for column, chord in enumerate(self.table.chords):
            for spelling in chord.spelled(key):
                clashes[[(spelling - 7) % 35, (spelling + 7) % 35], column] = 1
        return clashes

    def _rules_for_pairs(self, place: Place) -> Floats:
        table = self.table
        rise = (table.degree - table.degree[:, None]) % 12
        in_root_position = (table.inversion == 0) & (table.inversion[:, None] == 0)
        resolves = (table.bass == table.bass[:, None]) & (table.inversion == 0)
        rules = -_FORBIDDEN * (table.is_six_four[:, None] & ~resolves)
        if place == Place.FINAL:
            rules += 8 * (in_root_position & (rise == 5)) - 3 * (table.bass == table.bass[:, None])
        if place >= Place.CADENCE:
            is_half, from_dominant = table.degree == 7, table.degree[:, None] == 7
            is_deceptive = from_dominant & np.isin(rise, (1, 2))
            is_cadence = np.isin(rise, (1, 5, 7)) | is_half | is_deceptive
            rules += 2 * (rise == 5) - 2.5 * ~is_cadence - 2 * (rise == 0)
        return rules


def _dissonance(step: Step, line: Sequence[Note], at: int) -> float:
    """The cost of leaving a note out of the chord: least for a quick passing or neighbour note."""
    note = line[at]
    before, after = line[max(at - 1, 0)], line[min(at + 1, len(line) - 1)]
    share = (min(note.end, step.end) - max(note.start, step.start)) / (step.end - step.start)
    steps_in, steps_out = (0 < abs(each.pitch - note.pitch) <= 2 for each in (before, after))
    if note == step.notes[0]:
        is_appoggiatura = steps_out and len(step.notes) > 1
        return 2 + 3 * share if is_appoggiatura else _FORBIDDEN / 2
    if step.place >= Place.CADENCE:
        return _FORBIDDEN / 2
    if steps_in and steps_out:
        return 2 * share
    is_anticipation = after is not note and after.pitch == note.pitch
    if steps_in and is_anticipation:
        return 3 * share
    return share * (5 if steps_out else 8 if steps_in else 12)
