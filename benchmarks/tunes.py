"""Whether composed tunes pass for real ones before a critic, and how much they copy."""

from collections.abc import Iterator, Sequence
from statistics import mean

from benchmarks.critic.judge import RUN_NOTES, caught_share, copied_runs
from benchmarks.critic.trial import MOST_BARS, Trial
from musiclib.evidence import Column, Comparison, Entry, Kind
from musiclib.generation.recipe import DEFAULT_ORDER, Recipe
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

_PAIRS = 60
_MODELS: dict[str, tuple[str, Kind]] = {
    "viewpoints": ("Viewpoint model", "ours"),
    "neural": ("Neural model", "ours"),
    "network": ("The network alone", "ours"),
    "plain": ("Plain Markov chain", "baseline"),
}
_REAL = "Real tunes"


def _styles() -> Iterator[tuple[str, list[Score]]]:
    data = data_folder()
    for region in REPORTED_REGIONS:
        yield f"{region} songs", list(folk_songs("essenFolksong/*.abc", region=region))
    files = {
        "Nottingham jigs": sorted(data.glob("midi/folk-nottingham/jigs*.mid"))[::2],
        "Nottingham reels": sorted(data.glob("midi/folk-nottingham/reels[d-u]*.mid"))[::2],
        "pop songs": sorted(data.glob("melody/pop909/*.mid"))[-140:],
        "Lieder": sorted(data.glob("scores/lieder/**/*.mxl"))[::10],
    }
    for style, paths in files.items():
        yield style, read_scores(paths)


def _percents(trial: Trial, judged: Sequence[Score], new: Sequence[Score]) -> tuple[float, float]:
    """How often ``judged`` is told from the held-out tunes, and how much of ``new`` is copied."""
    copied = copied_runs(new, trial.repertoire.melodies)
    return 100 * caught_share(trial.held_out, judged), 100 * copied


def run() -> list[Comparison]:
    found: dict[str, dict[str, tuple[float, float]]] = {name: {} for name in (*_MODELS, _REAL)}
    sizes = []
    for style, scores in _styles():
        trial = Trial.of(scores, most=_PAIRS)
        sizes.append(f"{style} ({len(trial.held_out)})")
        for model in _MODELS:
            tunes = trial.composed(Recipe(model))
            found[model][style] = _percents(trial, tunes, tunes)
        found[_REAL][style] = _percents(trial, trial.repertoire.melodies, trial.held_out)

    means = {name: [*map(mean, zip(*each.values(), strict=True))] for name, each in found.items()}
    worst = max(found["viewpoints"], key=found["viewpoints"].__getitem__)
    comparison = Comparison(
        title="Do new tunes pass for real ones?",
        answer="Often not. A classifier tells the default model's tunes from real ones "
        f"{means['viewpoints'][0]:.0f}% of the time, where 50% is guessing. It catches the plain "
        f"chain's {means['plain'][0]:.0f}% of the time.",
        measure="The mean over six styles; lower is better",
        columns=[Column("Told from real", "%", 0), Column("Copied", "%")],
        entries=[
            *(Entry(label, means[model], kind) for model, (label, kind) in _MODELS.items()),
            Entry(_REAL, means[_REAL], "baseline"),
        ],
        method=f"Each style's melodies of up to {MOST_BARS} bars, without twins, are split in two: "
        f"{', '.join(sizes)}. One half trains the composer, which at order {DEFAULT_ORDER} writes "
        "a tune as long as each melody of the other half. Logistic regression on simple "
        "statistics of a tune then tells them apart, by cross-validation. Copied is the share of "
        f"runs of {RUN_NOTES} notes that the training half has, in any key and rhythm.",
        caveat=f"This is no listening test. The default model does worst on {worst}, at "
        f"{found['viewpoints'][worst][0]:.0f}%. A tune takes most of its rhythm from one real "
        "melody, which Copied does not show. The composer was tuned on the built-in sets, Erk's "
        "German songs and the first 120 POP909 songs, none of which is here.",
        sources="The Essen collection in music21's corpus, the Nottingham collection, POP909 "
        "(Wang et al. 2020) and OpenScore Lieder.",
    )
    return [comparison]
