"""Whether composed tunes pass for real ones before a critic, and how much they copy."""

from collections.abc import Iterator
from itertools import groupby
from statistics import mean, median

import numpy as np

from benchmarks.critic.judge import RUN_NOTES, Verdict, copied_runs, judge
from benchmarks.critic.trial import MOST_BARS, Trial
from musiclib.corpus.builtin import builtin_set
from musiclib.evidence import Figure, Row
from musiclib.generation.compose import compose
from musiclib.generation.recipe import DEFAULT_ORDER, Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.registry import DEFAULT_MODEL
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

PAIRS = 60
MODELS = {
    "viewpoints": "Viewpoints",
    "neural": "Viewpoints with the network",
    "network": "The network alone",
    "plain": "Plain model, unaided",
}
VOICE_RANGES = np.array([(60, 81), (55, 74), (48, 67), (40, 60)])
REAL = "Real against real"
NOT_TUNED = (
    "The composer was tuned on the built-in sets, Erk's German songs and the first 120 POP909 "
    "songs, none of which is here. This is no listening test."
)


def styles() -> Iterator[tuple[str, list[Score]]]:
    data = data_folder()
    for region in REPORTED_REGIONS:
        yield f"{region} songs", list(folk_songs("essenFolksong/*.abc", region=region))
    files = {
        "Nottingham jigs": sorted(data.glob("midi/folk-nottingham/jigs*.mid"))[::2],
        "Nottingham reels": sorted(data.glob("midi/folk-nottingham/reels[d-u]*.mid"))[::2],
        "Pop songs": sorted(data.glob("melody/pop909/*.mid"))[-140:],
        "Lieder": sorted(data.glob("scores/lieder/**/*.mxl"))[::10],
    }
    for style, paths in files.items():
        yield style, read_scores(paths)


def percent(share: float) -> float:
    return round(100 * share, 1)


def run() -> list[Figure]:
    verdicts: dict[str, dict[str, Verdict]] = {name: {} for name in (*MODELS, REAL)}
    copied: dict[str, list[float]] = {name: [] for name in verdicts}
    sizes = []
    for style, scores in styles():
        trial = Trial.of(scores, most=PAIRS)
        training = trial.repertoire.melodies
        sizes.append(f"{style} ({len(training)})")
        for model in MODELS:
            tunes = trial.composed(Recipe(model))
            verdicts[model][style] = judge(trial.held_out, tunes)
            copied[model].append(copied_runs(tunes, training))
        verdicts[REAL][style] = judge(trial.held_out, training)
        copied[REAL].append(copied_runs(trial.held_out, training))

    statistics = len(verdicts[REAL][style].differences)
    method = (
        f"Logistic regression on {statistics} statistics of a tune, cross-validated within each "
        f"style: {', '.join(sizes)}. Each style's melodies of up to {MOST_BARS} bars, without "
        "twins, are split in two. One half trains the composer, which at order "
        f"{DEFAULT_ORDER} writes a tune as long as each melody of the other half."
    )
    overall = {name: mean(v.caught for v in each.values()) for name, each in verdicts.items()}
    return [
        Figure(
            "Tunes that a critic tells from real ones (50% is chance)",
            "% caught",
            by_model(overall),
            f"{method} This is the mean over the styles.",
            f"{NOT_TUNED} With so few pairs, one style's figure is good to about 5 points.",
        ),
        *(by_style(label, verdicts[model], verdicts[REAL]) for model, label in MODELS.items()),
        Figure(
            f"Runs of {RUN_NOTES} notes that the training music has",
            "% of runs",
            by_model({name: mean(each) for name, each in copied.items()}),
            "The critic's tunes, by their intervals in any key and rhythm. The control is the "
            "held-out melodies.",
        ),
        four_parts(),
    ]


def four_parts() -> Figure:
    repertoire = Repertoire(builtin_set("chorales"))
    tunes = [compose(repertoire, Recipe("chords", seed=seed)) for seed in range(PAIRS)]

    def closes(score: Score) -> bool:
        bass = [pitch for pitch, _ in groupby((score.only_part(3).pitch - score.key.tonic) % 12)]
        return bass[-2:] == [7, 0]

    def in_range(score: Score) -> bool:
        lowest, highest = VOICE_RANGES[score.part].T
        return bool(np.all((lowest <= score.pitch) & (score.pitch <= highest)))

    ours, bachs = [each.score for each in tunes], repertoire.scores
    copied = median(len(each.longest_run or ()) / len(each.melody) for each in tunes)
    return Figure(
        "New pieces in four parts",
        "%",
        [
            Row("End with the bass going from 5 to 1", percent(mean(map(closes, ours)))),
            Row("Bach's, likewise", percent(mean(map(closes, bachs))), "control"),
            Row("Every voice in its range", percent(mean(map(in_range, ours)))),
            Row("Bach's, in range", percent(mean(map(in_range, bachs))), "control"),
            Row("Median share of the soprano in its longest copied run", percent(copied)),
        ],
        f"{PAIRS} pieces from `musiclib generate --polyphonic`, beside the built-in chorales. The "
        "ranges are C4 to A5, G3 to D5, C3 to G4 and E2 to C4.",
    )


def by_model(shares: dict[str, float]) -> list[Row]:
    rows = [Row(label, percent(shares[model])) for model, label in MODELS.items()]
    return [*rows, Row(REAL, percent(shares[REAL]), "control")]


def by_style(label: str, verdicts: dict[str, Verdict], control: dict[str, Verdict]) -> Figure:
    rows = [Row(style, percent(each.caught)) for style, each in verdicts.items()]
    if label == MODELS[DEFAULT_MODEL]:
        rows += [
            Row(f"{style}, real", percent(v.caught), "control") for style, v in control.items()
        ]
    names = next(iter(verdicts.values())).differences
    typical = Verdict(
        np.nan, {name: mean(each.differences[name] for each in verdicts.values()) for name in names}
    )
    telling = (f"{name} ({typical.differences[name]:+.2f})" for name in typical.most_telling(4))
    return Figure(
        f"Caught in each style: {label[0].lower()}{label[1:]}",
        "% caught",
        rows,
        "The most telling statistics, as ours less the real ones' in standard deviations, averaged "
        f"over the styles: {', '.join(telling)}.",
    )
