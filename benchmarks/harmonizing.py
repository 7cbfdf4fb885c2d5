"""The harmonizer on chorale tunes that it never saw, beside Bach and the commonest chords."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.part_writing import summary
from musiclib.evidence import Column, Comparison, Entry
from musiclib.harmony.harmonizing import harmonize
from musiclib.harmony.harmonizing.chords import Chord
from musiclib.harmony.harmonizing.steps import Step
from training.chorales import Chorale, chorales, chords_at

_LEAST_COUNT = 5  # of a context whose commonest chord is trusted
_PART_WRITING = {
    "parallels": Column("Parallels a bar", decimals=3),
    "kinds": Column("Kinds of chord", decimals=0),
    "bass_steps": Column("Bass by step", "%", 0),
    "cadences": Column("Bass ends 5–1", "%", 0),
}

RootAndThird = tuple[int, ...]  # so that V7 and V6 count as V


def _contexts(steps: list[Step]) -> list[tuple]:
    """Each step's mode and degree, and then the next degree and the one before."""
    degrees = [(step.pitch - step.key.tonic) % 12 for step in steps]
    modes = [step.key.mode for step in steps]
    return list(zip(modes, degrees, [*degrees[1:], None], [None, *degrees[:-1]], strict=True))


def _names(chords: Sequence[Chord]) -> list[RootAndThird]:
    return [tuple(chord.degrees[:2]) for chord in chords]


def _commonest_chords(training: list[Chorale], tests: list[Chorale]) -> list[RootAndThird]:
    """For each step, Bach's usual chord under that note and its neighbours."""
    seen: dict[tuple, Counter] = defaultdict(Counter)
    for piece in training:
        for context, name in zip(_contexts(piece.steps), _names(piece.chords), strict=True):
            for size in range(1, len(context) + 1):
                seen[context[:size]][name] += 1

    def commonest(context: tuple) -> RootAndThird:
        is_known = seen[context].total() >= _LEAST_COUNT
        return seen[context].most_common(1)[0][0] if is_known else commonest(context[:-1])

    return [commonest(context) for piece in tests for context in _contexts(piece.steps)]


def run() -> list[Comparison]:
    pieces = chorales()
    tests = [each for each in pieces if each.is_held_out]
    answers = [name for piece in tests for name in _names(piece.chords)]

    def percent_same(guesses: list[RootAndThird]) -> float:
        return 100 * float(np.mean([a == b for a, b in zip(guesses, answers, strict=True)]))

    settings = {piece: harmonize(piece.tune).score for piece in tests}
    same = percent_same([n for p in tests for n in _names(chords_at(settings[p], p.steps))])
    usual = percent_same(_commonest_chords([p for p in pieces if not p.is_held_out], tests))
    ours, bachs = summary(list(settings.values())), summary([each.score for each in tests])
    comparison = Comparison(
        title="Does it harmonize like Bach?",
        answer=f"It picks Bach's chord on {same:.0f}% of beats, and a table of his commonest "
        f"chords does on {usual:.0f}%. Unlike the table it writes four parts, with "
        f"{ours['kinds']:.0f} kinds of chord in a piece to his {bachs['kinds']:.0f}.",
        measure="Settings of the same chorale tunes",
        columns=[Column("Bach's chord", "%", 0), *_PART_WRITING.values()],
        entries=[
            Entry("Musiclib", [same, *(ours[each] for each in _PART_WRITING)]),
            Entry("Bach", [None, *(bachs[each] for each in _PART_WRITING)], "baseline"),
            Entry("His commonest chords", [usual, *[None] * len(_PART_WRITING)], "baseline"),
        ],
        method=f"{len(tests)} chorales whose tunes are in no training chorale. Each method gets "
        "the tune and its estimated key, and no fermatas. Chords are named from the notes by "
        "templates, and match if their roots and thirds do. The table gives the commonest chord "
        "for a note and its neighbours. Parallels are fifths and octaves, and kinds of chord are "
        "the median piece's distinct triads and sevenths on the beat.",
        caveat="These are counts, and no listening test. A tune has many good settings, so a "
        "chord that is not Bach's need not be wrong. The harmonizer avoids parallels by rule.",
        sources="Bach's four-part chorales in music21's corpus.",
    )
    return [comparison]
