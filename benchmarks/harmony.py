"""The experiments of Chuan et al. (2018) on the shipped embeddings, controls and other genres."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from musiclib.evidence import Figure, Row
from musiclib.harmony.arguments import MODES
from musiclib.harmony.experiments.analogy import angles_by_steps
from musiclib.harmony.experiments.findings import controls_note
from musiclib.harmony.experiments.keys import preludes
from musiclib.harmony.experiments.replace import share_in_key, shares_in_key
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments
from musiclib.harmony.settings import OURS, PAPER_CITATION
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import CONTROLS, LABELS
from musiclib.harmony.train import train_on_slices
from musiclib.score.io.batch import read_scores
from musiclib.score.io.read import read_score
from musiclib.score.model import Ints
from musiclib.score.theory import Key
from training.harmony import without_quotations
from training.outside_data import data_folder

GENRES = {
    "Folk": "folk-nottingham",
    "Pop": "pop-pop909",
    "Classical": "classical-pianomidide",
    "Ragtime": "ragtime-joplin",
}
MAZURKA = "scores/piano/dcml/chopin_mazurkas/BI163op67-4.mxl"

Runs = list[tuple[Experiments, bool]]  # each with whether it is a control


def rows(runs: Runs, measure: Callable[[Experiments], dict[str, float]], digits: int) -> list[Row]:
    return [
        Row(
            f"{run.label}, {name}",
            round(float(value), digits) + 0,
            "control" if control else "ours",
        )
        for run, control in runs
        for name, value in measure(run).items()
    ]


def chord_rows(runs: Runs) -> list[Row]:
    def passed(run: Experiments) -> dict[str, float]:
        return {
            mode + f" ({result.keys_tied} tie)" * bool(result.keys_tied): result.keys_passed
            for mode, result in run.chords.items()
        }

    return rows(runs, passed, 0)


def margin_rows(runs: Runs) -> list[Row]:
    return rows(runs, lambda run: {mode: run.chords[mode].mean_margin for mode in MODES}, 3)


def key_rows(runs: Runs) -> list[Row]:
    return rows(runs, lambda run: {mode: run.keys[mode].correlation for mode in MODES}, 3)


def analogy_percents(run: Experiments) -> dict[str, float]:
    return {
        "adding": 100 * run.analogies.by_adding,
        "adding among triads": 100 * run.analogies.by_adding_among_triads,
        "rotating": 100 * run.analogies.by_rotating,
    }


def neighbour_angles(run: Experiments) -> dict[str, float]:
    return {name: angles_by_steps(angles)[0].mean() for name, angles in run.angles.items()}


def paper_experiments(runs: Runs) -> list[Figure]:
    mazurka = replace(read_score(data_folder() / MAZURKA), known_key=Key.parse("A minor"))
    original = round(100 * share_in_key(beat_slices(mazurka), mazurka.key), 1)

    def in_key(run: Experiments) -> dict[str, float]:
        counts = (1, 10, 20)
        shares = shares_in_key(mazurka, run.embedding, counts)
        return {f"nearest {n}": 100 * share for n, share in zip(counts, shares, strict=True)}

    return [
        Figure(
            "Chords of the key lie nearest the tonic",
            "keys that pass, of 12",
            chord_rows(runs),
            f"The experiments are those of the paper by {PAPER_CITATION}. A major key passes if V, "
            "IV and vi are all nearer its tonic than ♭III, ♭II and v, by cosine distance. A minor "
            f"key passes if V, iv and ♭III beat vi, ♭ii and III. {controls_note()}",
            "Vectors that never saw a progression pass, so the test shows only which slices share "
            "a piece. Note overlap ties exactly, and a trace of the fifth makes it pass with no "
            "training. The minor test is ours, not the paper's. Training in 12 keys makes ours "
            "pass or fail in all of them together, so those are not 12 independent trials.",
        ),
        Figure(
            "The margin by which the chord test passes",
            "cosine distance",
            margin_rows(runs),
            "The distance to the nearest far chord less that to the farthest near one, averaged "
            "over the 12 keys. Zero is a tie.",
            "Each embedding is one training run. The margin of note overlap with fifths is set by "
            "the weight given to the fifth, so its size means little.",
        ),
        Figure(
            "Keys follow the circle of fifths",
            "rank correlation",
            key_rows(runs),
            "Spearman's correlation, over 66 pairs of keys, between steps round the circle and the "
            "mean cosine distance between centroids of the same Well-Tempered Clavier prelude in "
            "the two keys. No prelude was trained on.",
            "Steps tie, so trained vectors can reach 0.985 at most; note overlap ties in the same "
            "way and reaches 1. Near keys share notes, so passing needs neither the order of "
            "beats nor training.",
        ),
        Figure(
            "Angle between a progression's vectors in keys a fifth apart",
            "degrees",
            rows(runs, neighbour_angles, 1),
            "The mean over 12 pairs of neighbouring keys. A progression that was one direction, "
            "as man→woman is for words, would give 0.",
        ),
        Figure(
            "Analogies such as “C is to G as D is to ?”",
            "% solved",
            rows(runs, analogy_percents, 1),
            f"{runs[0][0].analogies.questions} questions carry I→V, I→vi and i→v from each key to "
            "each other. Adding answers with the slice nearest b − a + c. Rotating applies an "
            "orthogonal map, fitted for that interval on slices that are not triads. The answer is "
            "chosen from the whole vocabulary, or from the 24 triads where that is said. A right "
            "answer that ties with others, k in all, counts as 1/k.",
            "Rotating is told the interval and learns from many pairs, where adding sees one. "
            "Triads are common, so their vectors are the best trained. "
            "Training in 12 keys builds the symmetry into our data; the paper's settings do not. "
            "Rotating works as well after shuffling within pieces, and for note overlap.",
        ),
        Figure(
            "Replacing every slice of Chopin's Mazurka Op. 67 No. 4",
            "% of pitch classes in A minor",
            [Row("The original", original, "control"), *rows(runs, in_key, 1)],
            "Each slice is swapped for one of its nearest 1, 10 or 20. The scale has G and G♯.",
            "The middle section is in A major, so the original is partly out of key. A slice "
            "that has no vector is left alone, which flatters the paper's settings.",
        ),
    ]


def coverage(runs: Runs, music: dict[str, list[Ints]]) -> Figure:
    def covered(run: Experiments) -> dict[str, float]:
        return {
            name.lower(): 100 * run.embedding.coverage(np.concatenate(pieces))
            for name, pieces in music.items()
        }

    trained: Runs = [(run, control) for run, control in runs if not control]
    return Figure(
        "Beats of unseen music that have a vector",
        "% of sounding beats",
        rows(trained, covered, 2),
        "The 24 preludes, and four sets of MIDI files. The dummy word does not count.",
    )


def other_genres(genres: dict[str, list[Ints]]) -> list[Figure]:
    together = [piece for pieces in genres.values() for piece in pieces]
    runs: Runs = [
        (Experiments(train_on_slices(pieces), name), False)
        for name, pieces in (genres | {"All four": together}).items()
    ]
    shuffled = train_on_slices(together, replace(OURS, shuffled=True))
    within = train_on_slices(together, replace(OURS, shuffled="within"))
    runs.append((Experiments(within, "All four, shuffled within pieces"), True))
    runs.append((Experiments(shuffled, "All four, shuffled across pieces"), True))
    counts = ", ".join(f"{len(pieces):,} {name.lower()}" for name, pieces in genres.items())
    method = f"The same test after training with our default settings on MIDI files: {counts}."

    def analogies(run: Experiments) -> dict[str, float]:
        return {name: value for name, value in analogy_percents(run).items() if name != "adding"}

    return [
        Figure("Other genres: chords", "keys that pass, of 12", chord_rows(runs), method),
        Figure("Other genres: keys", "rank correlation", key_rows(runs), method),
        Figure("Other genres: analogies", "% solved", rows(runs, analogies, 1), method),
    ]


def genre_slices(folder: str, tests: list[Ints]) -> list[Ints]:
    scores = read_scores([data_folder() / "midi" / folder], progress=True)
    return without_quotations(list(map(beat_slices, scores)), tests)


def run() -> list[Figure]:
    shipped = [(shipped_experiments(name), name in CONTROLS) for name in LABELS]
    tests = [piece for mode in MODES for piece in preludes(mode)]
    genres = {name: genre_slices(folder, tests) for name, folder in GENRES.items()}
    return [
        *paper_experiments(shipped),
        coverage(shipped, {"Preludes": tests} | genres),
        *other_genres(genres),
    ]
