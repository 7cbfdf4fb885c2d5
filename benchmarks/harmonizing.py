"""The harmonizer on songs and chorales that it never saw, and the speed of the Compose page."""

import statistics
import time
from collections import Counter, defaultdict
from itertools import islice

import numpy as np

from benchmarks.browser import chromium, device, open_page, serve, settle
from benchmarks.drawing import click_to_sound_ms, listen
from benchmarks.part_writing import summary
from musiclib.corpus.builtin import builtin_set
from musiclib.evidence import Figure, Row
from musiclib.harmony.harmonizing import harmonize
from musiclib.harmony.harmonizing.steps import Step
from musiclib.score.melody import melody
from musiclib.score.model import Score
from training.chorales import Chorale, chorales, chords_at
from training.folk_songs import folk_songs

_SONGS = (
    "The harmonizer learned from chorales alone, and its rules were tuned on other collections: "
    "these are 100 songs from Alsace and 40 from Shanxi in the Essen collection, and 20 of "
    "O'Neill's jigs."
)
_COUNTS = {
    "parallels": (
        "Parallel fifths and octaves",
        "a bar",
        "Two voices move the same way from a perfect fifth, octave or unison to another.",
    ),
    "chords": (
        "Beats with a triad or seventh",
        "%",
        "Three or more pitch classes sound on the beat, all of one such chord.",
    ),
    "kinds": (
        "Kinds of chord in a piece",
        "median",
        "Distinct sets of pitch classes on those beats. The chorales are longer than the songs.",
    ),
    "cadences": (
        "Pieces that end with the bass going from 5 to 1",
        "%",
        "In the estimated key. A tune that ends off its tonic chord cannot close so.",
    ),
    "outside": (
        "Notes of the lower voices outside their ranges",
        "%",
        "A textbook's ranges: alto G3 to D5, tenor C3 to G4 and bass E2 to C4.",
    ),
    "bass_steps": ("Moves of the bass that are steps", "%", "Of one or two semitones."),
    "inner_leaps": ("Moves of the inner voices that are wider than a third", "%", ""),
}


def _part_writing(bach: list[Chorale]) -> list[Figure]:
    songs = {
        "Alsace": islice(folk_songs("essenFolksong/*.abc", region="Alsace"), 100),
        "Shanxi": islice(folk_songs("essenFolksong/han*.abc", region="Shanxi"), 40),
        "Jigs": builtin_set("jigs")[:20],
    }
    ours = {name: summary([harmonize(s).score for s in each]) for name, each in songs.items()}
    own = summary([each.score for each in bach])
    return [
        Figure(
            title,
            unit,
            [
                *(Row(name, round(counts[count], 3)) for name, counts in ours.items()),
                Row(f"Bach's own {len(bach)} chorales", round(own[count], 3), "control"),
            ],
            f"{method} {_SONGS * (count == 'parallels')}".strip(),
        )
        for count, (title, unit, method) in _COUNTS.items()
    ]


def _contexts(steps: list[Step]) -> list[tuple]:
    """Each step's mode and degree, and then the next degree and the one before."""
    degrees = [(step.pitch - step.key.tonic) % 12 for step in steps]
    modes = [step.key.mode for step in steps]
    return list(zip(modes, degrees, [*degrees[1:], None], [None, *degrees[:-1]], strict=True))


def _chord_match(bach: list[Chorale]) -> Figure:
    def names(chords: list) -> list[tuple[int, int]]:
        """The root and the third, so that V7 and V6 count as V."""
        return [tuple(chord.degrees[:2]) for chord in chords]

    seen: dict[tuple, Counter] = defaultdict(Counter)
    for piece in (each for each in bach if not each.is_held_out):
        for context, name in zip(_contexts(piece.steps), names(piece.chords), strict=True):
            for size in range(1, 5):
                seen[context[:size]][name] += 1

    def commonest(context: tuple) -> tuple[int, int]:
        is_known = seen[context].total() >= 5
        return seen[context].most_common(1)[0][0] if is_known else commonest(context[:-1])

    held_out = [each for each in bach if each.is_held_out]
    answers = [name for piece in held_out for name in names(piece.chords)]
    contexts = [context for piece in held_out for context in _contexts(piece.steps)]

    def row(label: str, guesses: list, kind: str) -> Row:
        right = np.mean([guess == answer for guess, answer in zip(guesses, answers, strict=True)])
        return Row(label, round(100 * float(right), 1), kind)

    ours = [n for p in held_out for n in names(chords_at(harmonize(p.tune).score, p.steps))]
    return Figure(
        "The same chord as Bach's",
        "% of beats",
        [
            row("Harmonizer", ours, "ours"),
            row(
                "Commonest for the note and its neighbours", [*map(commonest, contexts)], "control"
            ),
            row("Commonest for the note", [commonest(each[:2]) for each in contexts], "control"),
        ],
        f"{len(held_out)} chorales whose tunes are in no training chorale. Chords match if their "
        "roots and thirds do. Bach's and ours are both named from the notes, by templates.",
        "Every method gets the tune and the chorale's estimated key, and no fermatas. The "
        "baselines write no voices, so they need not avoid parallels or repetition.",
    )


def _speed() -> Figure:
    def cpu_seconds(tune: Score) -> float:
        start = time.process_time()
        harmonize(tune)
        return time.process_time() - start

    reels = [melody(each).first_bars(16) for each in builtin_set("reels")[:5]]
    hymn = melody(builtin_set("chorales")[0]).first_bars(8).notes()
    rows = [Row("16 bars of a reel", round(statistics.median(map(cpu_seconds, reels)), 3))]
    for bars in (16, 160, 1600):
        notes = ((at + 32 * turn, *rest) for turn in range(bars // 8) for at, *rest in hymn)
        tune = Score.from_notes(notes)  # type: ignore[arg-type]
        rows.append(Row(f"{bars:,} bars of a hymn in 4/4", round(cpu_seconds(tune), 3)))
    return Figure("Harmonizing a tune", "CPU seconds", rows, "One call, in a warm process.")


def _click_to_sound() -> Figure:
    with serve() as server, chromium() as browser:
        page = open_page(device(browser), f"{server.url}/compose")
        listen(page)
        waits = []
        for beat in range(15):
            waits.append(click_to_sound_ms(page, 16.2 + beat, 65 + beat % 8))
            settle(page)
    if None in waits:
        raise RuntimeError("A click made no sound.")
    first, *later = filter(None, waits)
    return Figure(
        "From a click on the grid to its sound",
        "ms",
        [
            Row("Median", round(statistics.median(later))),
            Row("Slowest", round(max(later))),
            Row("The page's first, which starts the audio device", round(first)),
        ],
        "15 clicks in Chromium, from the pointer's press to the first audible sample of Web Audio.",
        "A real sound card adds its own delay.",
    )


def run() -> list[Figure]:
    bach = chorales()
    return [*_part_writing(bach), _chord_match(bach), _speed(), _click_to_sound()]
