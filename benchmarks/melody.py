"""The melody that is found, against the known one, on pieces that training never saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from musiclib.evidence import Column, Comparison, Entry
from musiclib.score.melody import find_melody, find_top_line
from musiclib.score.melody.lines import notes_by_part, top_notes
from musiclib.score.model import Ints, Score
from training.melody.pieces import COLLECTIONS
from training.melody.scoring import f1
from training.melody.views import one_track, unnamed_tracks

Method = Callable[[Score], Ints]


def _ours(score: Score) -> Ints:
    return find_melody(score).notes


def _top_line(score: Score) -> Ints:
    return find_top_line(score).notes


def _best_track(merit: Callable[[Score, Ints], float]) -> Method:
    def method(score: Score) -> Ints:
        tracks = notes_by_part(score).values()
        return top_notes(score, max(tracks, key=lambda notes: merit(score, notes)))

    return method


def _top_line_from(lowest: int) -> Method:
    return lambda score: top_notes(score, np.flatnonzero(score.pitch >= lowest))


_SIMPLE_RULES = [
    _best_track(lambda score, notes: score.pitch[notes].mean()),
    _best_track(lambda score, notes: score.velocity[notes].mean()),
    _best_track(lambda score, notes: len(top_notes(score, notes)) / len(notes)),
    *map(_top_line_from, range(54, 68, 2)),
]


def _mean_f1(method: Method, marked: Sequence[Score]) -> float:
    """In percent. The scores hold the answers, which the method does not see."""
    found = (f1(each, method(replace(each, sung=np.zeros_like(each.sung)))) for each in marked)
    return 100 * float(np.mean(list(found)))


def run() -> list[Comparison]:
    random = np.random.default_rng(0)
    pop, songs, piano = (list(COLLECTIONS[each].read("test")) for each in ("pop", "songs", "piano"))
    tests = {
        "Pop, in tracks": [unnamed_tracks(piece, random) for piece in pop],
        "Songs, in tracks": [unnamed_tracks(piece, random) for piece in songs],
        "Pop, merged": list(map(one_track, pop)),
        "Songs, merged": list(map(one_track, songs)),
        "Piano, merged": list(map(one_track, piano)),
    }
    ours, top = ({h: _mean_f1(m, each) for h, each in tests.items()} for m in (_ours, _top_line))
    best = [max(_mean_f1(rule, each) for rule in _SIMPLE_RULES) for each in tests.values()]
    comparison = Comparison(
        title="Does it find the melody?",
        answer=f"In pop merged into one track it scores {ours['Pop, merged']:.0f}%, where the top "
        f"line scores {top['Pop, merged']:.0f}%. In piano music, whose tune is mostly on top, it "
        f"scores {ours['Piano, merged']:.0f}% to the top line's {top['Piano, merged']:.0f}%.",
        measure="Melody notes found (F1)",
        columns=[Column(heading, "%") for heading in tests],
        entries=[
            Entry("Musiclib", list(ours.values())),
            Entry("The best simple rule", best, "baseline"),
            Entry("The top line", list(top.values()), "baseline"),
        ],
        method=f"Mean F1 of onsets and pitches over {len(pop)} pop songs, {len(songs)} art songs "
        f"and {len(piano)} piano pieces, held out of training and validation: the last two by "
        "composer. Tracks are shuffled, and lose their words, names and instruments. Merged "
        "pieces also lose their velocities. The simple rule is whichever does best on that "
        "column's own pieces: the highest track, the loudest, the one most like a single line, or "
        "the top line above some pitch.",
        caveat="Nearly all the songs have three tracks; no full band was measured. No one "
        "labelled the piano melodies: the answer is the upper staff's first voice, so a tune in "
        "the left hand counts as an error. Published figures for POP909 often count its BRIDGE "
        "track as melody, so they do not compare.",
        sources="POP909 (Wang et al. 2020), against its MELODY track; OpenScore Lieder, against "
        "the staves with words; Mozart and Chopin from the DCML and ASAP piano scores.",
    )
    return [comparison]
