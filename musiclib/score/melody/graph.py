"""A score as a graph: for each note, the other notes that bear on whether it is melody."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from musiclib.score.melody.lines import bar_quarters_at
from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Floats, Ints

OCTAVE = np.arange(-12, 13)  # the intervals within an octave, in semitones

_MARGIN = 12  # spare columns of the piano roll on each side of MIDI's 128 pitches
_COLUMNS = 128 + 2 * _MARGIN
_QUARTERS_A_SEMITONE = 0.15  # how a voice trades a smaller interval against a longer wait


class NoteGraph:
    """Each note's neighbours in a score of some thousands of notes.

    Attributes
    ----------
    slot : ndarray of int, shape (notes,)
        The rank of each note's onset among the distinct onsets.
    latest, earlier, later : ndarray of int, shape (notes, 25)
        For each interval in ``OCTAVE``, the note at that interval that starts last up to this
        note's onset, last before it, and first after it. -1 where there is none.
    links : dict of ndarray of int, shape (notes,)
        One neighbour for each note, by the kind of link. A note with none links to itself.
    repeats : list of ndarray of int, shape (notes,)
        How often the note, its figure of two notes and its figure of four recur in the piece.
    """

    def __init__(self, score: Score) -> None:
        self.score = score
        self.notes = np.arange(len(score))
        onset, pitch = score.onset_quarters, score.pitch.clip(0, 127)
        starts_slot = np.diff(onset.round(6), prepend=-np.inf) > 0
        self.slot = np.cumsum(starts_slot) - 1
        self.slot_onsets = onset[starts_slot]
        self.lowest = np.flatnonzero(starts_slot)[self.slot]
        self._slot_tops = np.flatnonzero(np.append(starts_slot[1:], True))
        self.highest = self._slot_tops[self.slot]
        self._keys = self.slot * 128 + pitch

        self.bar_quarters = bar_quarters_at(score, onset)
        downbeats = np.array([run.downbeat_quarters for run in score.bar_runs])
        run = np.searchsorted(downbeats[1:], onset + EPSILON_QUARTERS)
        self.into_bar_quarters = (onset - downbeats[run] + EPSILON_QUARTERS) % self.bar_quarters

        self.latest, self.earlier, self.later = self._roll_neighbours(pitch)
        self.links = self._near_links() | self._far_links()
        self.repeats = self._link_repeats()

    def _roll_neighbours(self, pitch: Ints) -> tuple[Ints, Ints, Ints]:
        roll = np.full((len(self.slot_onsets) + 2, _COLUMNS), -1, np.int32)
        roll[self.slot + 1, pitch + _MARGIN] = self.notes
        so_far = np.maximum.accumulate(roll).ravel()
        # Read as unsigned, -1 is the greatest number, so any real note takes its place.
        to_come = np.minimum.accumulate(roll.view(np.uint32)[::-1])[::-1].view(np.int32).ravel()
        cells = ((self.slot + 1) * _COLUMNS + pitch + _MARGIN)[:, None] + OCTAVE
        found = so_far[cells], so_far[cells - _COLUMNS], to_come[cells + _COLUMNS]
        latest, earlier, later = (each.astype(np.int64) for each in found)
        return latest, earlier, later

    def waits_quarters(self, neighbours: Ints) -> Floats:
        """How far each neighbour's onset lies from its note's; far away where there is none."""
        onset = self.score.onset_quarters
        return np.abs(np.append(onset, -1e4)[neighbours] - onset[:, None])

    def _near_links(self) -> dict[str, Ints]:
        links = {
            "above": np.minimum(self.notes + 1, self.highest),
            "below": np.maximum(self.notes - 1, self.lowest),
            "at end": self._nearest_in_pitch(self._slot_at(self.score.end_quarters - 0.05)),
        }
        for step, neighbours in ((-1, self.earlier), (1, self.later)):
            waits = self.waits_quarters(neighbours)
            costs = {
                "voice": waits + _QUARTERS_A_SEMITONE * abs(OCTAVE),
                "step": waits + 1e4 * ((OCTAVE == 0) | (abs(OCTAVE) > 2)),
                "unison": waits + 1e4 * (OCTAVE != 0),
            }
            for name, cost in costs.items():
                best = neighbours[self.notes, cost.argmin(axis=1)]
                links[f"{name} {step:+}"] = np.where(best < 0, self.notes, best)
            links[f"top {step:+}"] = self._slot_tops.take(self.slot + step, mode="clip")
            links[f"part {step:+}"] = self._in_own_part(step)
            for count in (step, 2 * step):
                links[f"onset {count:+}"] = self._nearest_in_pitch(self.slot + count)
        return links

    def _far_links(self) -> dict[str, Ints]:
        onset, links = self.score.onset_quarters, {}
        for count in (-4, -2, -1, 1, 2, 4):
            bars_away = self._slot_at(onset + count * self.bar_quarters)
            links[f"bar {count:+}"] = self._nearest_in_pitch(bars_away)
            links[f"quarter {count:+}"] = self._slot_tops[self._slot_at(onset + count)]
        return links

    def _slot_at(self, times: Floats) -> Ints:
        """The first slot at or after each time, or else the last."""
        return np.searchsorted(self.slot_onsets[:-1], times - EPSILON_QUARTERS)

    def _nearest_in_pitch(self, slots: Ints) -> Ints:
        slots, pitch = slots.clip(0, self.slot[-1]), self.score.pitch
        top = self._slot_tops[slots]
        upper = np.minimum(np.searchsorted(self._keys, slots * 128 + pitch), top)
        lower = np.maximum(upper - 1, self.lowest[top])
        return np.where(abs(pitch[lower] - pitch) < abs(pitch[upper] - pitch), lower, upper)

    def _in_own_part(self, step: int) -> Ints:
        """The top note of the part's next chord, or of its previous one."""
        part = self.score.part
        _, chord = np.unique(part * len(part) + self.slot, return_inverse=True)
        tops = np.zeros(chord.max() + 1, np.int64)
        np.maximum.at(tops, chord, self.notes)
        found = tops.take(chord + step, mode="clip")
        return np.where((part[found] == part) & (chord[found] != chord), found, self.notes)

    def _link_repeats(self) -> list[Ints]:
        """Link each note to the recurrences of its figures, and count those."""
        place = np.round(self.into_bar_quarters * 12).astype(np.int64)
        note = place * 128 + self.score.pitch
        before, after = self.links["voice -1"], self.links["voice +1"]
        counts = []
        figures: Sequence[list[Ints]] = ([], [after], [before, after, after[after]])
        for others in figures:
            digest = note
            for other in others:
                digest = digest * 32_771 + note[other]
            order = np.argsort(digest, kind="stable")
            _, starts, sizes = np.unique(digest[order], return_index=True, return_counts=True)
            start, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
            rank = np.argsort(order)
            counts.append(size[rank])
            for step in (-1, 1):
                places: NDArray = start + (self.notes - start + step) % size
                self.links[f"repeat of {len(others) + 1} {step:+}"] = order[places][rank]
        return counts
