"""How well the models predict melodies, and how much their tunes copy and repeat."""

from collections.abc import Callable, Sequence
from itertools import cycle
from statistics import mean

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musiclib.corpus.builtin import STYLE_SETS, builtin_set
from musiclib.evidence import Figure, Row
from musiclib.generation.compose import compose
from musiclib.generation.copying import COPIED_RUN_NOTES
from musiclib.generation.order_lab import ARTICLE_SIZES, ORDERS, OrderCurve, shipped_lab
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.evaluation import evaluate
from musiclib.models.folds import twin_groups
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

MARKOV_MODELS = ("viewpoints", "plain")  # the surprise benchmark measures the neural model
ARTICLE_ORDER = 5
MOTIF_NOTES = 6
LAB = (
    "From the order lab (`python -m training.order_lab`), averaged over the five large built-in "
    "sets: six draws of training and held-out pieces, and two tunes of 8 bars a draw at each order."
)


def bits(
    scores: Sequence[Score],
    model: str = "viewpoints",
    order: int | None = None,
    strict: bool = False,
    folds: int = 10,
) -> float:
    found = evaluate(scores, model=model, order=order, folds=folds, strict=strict)
    return round(found.pitch_bits, 3)


def chorales() -> list[Figure]:
    scores = read_scores([data_folder() / "chorales185"])
    twins = sum(len(each) for each in twin_groups([s.pitch for s in scores]) if len(each) > 1)
    published = Figure(
        "Predicting 185 chorale melodies by IDyOM's protocol (lower is better)",
        "bits per pitch",
        [
            Row("Viewpoints", bits(scores)),
            Row("Viewpoints, held to order 4", bits(scores, order=4)),
            Row("IDyOM, best viewpoints", 1.953, "published"),
            Row("Plain model", bits(scores, "plain")),
            Row("IDyOM, pitch only, frozen", 2.444, "published"),
        ],
        f"`musiclib evaluate` on all {sum(map(len, scores)):,} notes: 10-fold cross-validation "
        "over pieces, with the set's pitches as the alphabet and every weight learned within the "
        "training folds. The viewpoints were chosen on Essen folk songs.",
        f"This protocol flatters every model: {twins} of the melodies have a twin that may be in "
        "the training folds, and the key is known from the first note. The published figures are "
        "from Pearce (2005), whose folds differ. IDyOM was given each key, meter and phrase; we "
        "estimate the key from the whole piece, and these files have no meters or phrases. The "
        "plain model knows the key and the lengths, which IDyOM's pitch-only model does not.",
    )
    strict = Figure(
        "The same melodies, with no twins and no looking ahead (lower is better)",
        "bits per pitch",
        [Row(model.capitalize(), bits(scores, model, strict=True)) for model in MARKOV_MODELS],
        "`musiclib evaluate --strict`: settings of one tune share a fold, and each test piece's "
        "key is followed from its earlier notes only. These files have no key signatures.",
        "We have no figure for IDyOM under this protocol, so these compare with none of its own.",
    )
    return [published, strict]


def folk() -> Figure:
    rows, sizes = [], []
    for region in REPORTED_REGIONS:
        scores = list(folk_songs("essenFolksong/*.abc", region=region))
        rows += [Row(region, bits(scores)), Row(f"{region}, strict", bits(scores, strict=True))]
        sizes.append(f"{len(scores)} from {region} ({sum(map(len, scores)):,} notes)")
    return Figure(
        "Predicting folk songs with the viewpoint model (lower is better)",
        "bits per pitch",
        rows,
        f"The songs in music21's Essen collection by their stated origin: {' and '.join(sizes)}. "
        "None was used to choose a setting. These files have key signatures.",
        "The home key finder's training set holds a few of the Alsace songs. The key follower's, "
        "which the strict rows use, holds none.",
    )


def chance() -> Figure:
    random = np.random.default_rng(0)
    noise = [
        Score.from_notes((at, 1, pitch) for at, pitch in enumerate(random.integers(60, 81, 50)))
        for _ in range(100)
    ]
    return Figure(
        "Predicting uniform random pitches",
        "bits per pitch",
        [
            *(Row(model.capitalize(), bits(noise, model)) for model in MARKOV_MODELS),
            Row("Chance", round(float(np.log2(21)), 3), "control"),
        ],
        "100 tunes of 50 notes from 21 pitches. A model far below chance would be seeing ahead, "
        "and one far above it overconfident.",
    )


def lab_mean(model: str, size: int, value: Callable[[OrderCurve], float]) -> float:
    at = ARTICLE_SIZES.index(size)
    return mean(value(shipped_lab(name, model)[at]) for name in STYLE_SETS)


def copied_percent(model: str, size: int, order: int) -> int:
    return round(100 * lab_mean(model, size, lambda curve: curve.copied[ORDERS.index(order)]))


def copying(model: str) -> Figure:
    real = round(100 * lab_mean(model, 100, lambda curve: curve.copied_by_real))
    return Figure(
        f"Share of a tune that is copied: {model} model, 100 pieces",
        "% of notes",
        [
            *(Row(f"Order {order}", copied_percent(model, 100, order)) for order in ORDERS),
            Row("Real held-out pieces", real, "control"),
        ],
        f"Notes in runs of {COPIED_RUN_NOTES} or more that a training piece has, in any "
        f"transposition and rhythm. {LAB}",
    )


def article_surprise() -> Figure:
    def surprise(model: str, size: int, order: int) -> float:
        return round(lab_mean(model, size, lambda curve: curve.bits[ORDERS.index(order)]), 2)

    rows = []
    for model in MARKOV_MODELS:
        for size in ARTICLE_SIZES:
            best = min(ORDERS, key=lambda order: surprise(model, size, order))
            label = f"{model.capitalize()}, {size} pieces"
            rows += [
                Row(f"{label}, order {ARTICLE_ORDER}", surprise(model, size, ARTICLE_ORDER)),
                Row(f"{label}, best order ({best})", surprise(model, size, best)),
            ]
    return Figure(
        "3, 20 and 100 pieces: surprise at held-out pieces (lower is better)",
        "bits per pitch",
        rows,
        f"The models that compose, on melodies in C, each knowing the note's length. {LAB}",
        "The best order is picked on these same held-out pieces. Their repeats are played out, "
        "which favours the viewpoint model's short-term memory; the plain model has none.",
    )


def article_copying() -> Figure:
    return Figure(
        f"3, 20 and 100 pieces: share copied at order {ARTICLE_ORDER}",
        "% of notes",
        [
            Row(f"{model.capitalize()}, {size} pieces", copied_percent(model, size, ARTICLE_ORDER))
            for model in MARKOV_MODELS
            for size in ARTICLE_SIZES
        ],
        f"Order {ARTICLE_ORDER} is the article's. {LAB}",
    )


def returning_percent(tunes: Sequence[Score]) -> int:
    """The share of stretches of ``MOTIF_NOTES`` pitches that their tune has already played."""
    stretches = [sliding_window_view(each.pitch, MOTIF_NOTES) for each in tunes]
    return round(100 * mean(1 - len(np.unique(each, axis=0)) / len(each) for each in stretches))


def motifs() -> Figure:
    rows = []
    for model in MARKOV_MODELS:
        for size in ARTICLE_SIZES:
            repertoires = [Repertoire(builtin_set(name)[:size]) for name in STYLE_SETS]
            recipes = [Recipe(model, ARTICLE_ORDER, bars=16, seed=seed) for seed in range(100)]
            tunes = [tune.score for tune in map(compose, cycle(repertoires), recipes)]
            rows.append(Row(f"{model.capitalize()}, {size} pieces", returning_percent(tunes)))
    real = [each for name in STYLE_SETS for each in Repertoire(builtin_set(name)).melodies]
    rows.append(Row("Real pieces", returning_percent([s.first_bars(16) for s in real]), "control"))
    return Figure(
        f"3, 20 and 100 pieces: motifs that come back at order {ARTICLE_ORDER}",
        "% of stretches",
        rows,
        f"Stretches of {MOTIF_NOTES} pitches already played in the same tune: 20 tunes of 16 bars "
        "from each large built-in set, beside the first 16 bars of the sets' own pieces.",
        "Real pieces have their repeats played out.",
    )


def run() -> list[Figure]:
    lab = [*map(copying, MARKOV_MODELS), article_surprise(), article_copying(), motifs()]
    return [*chorales(), folk(), chance(), *lab]
