"""What the network adds, how well styles are told apart, and how long surprise takes."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.markov import bits
from musiclib.corpus.builtin import builtin_set
from musiclib.evidence import Figure, Row
from musiclib.models.attribution import rank_styles
from musiclib.models.folds import split_folds, twin_groups
from musiclib.models.line import Line
from musiclib.models.style import Style
from musiclib.models.surprise import surprise
from musiclib.score.io.batch import read_scores
from musiclib.score.io.read import read_score
from musiclib.score.melody import melody
from musiclib.score.model import Score
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

MODELS = {"viewpoints": "viewpoints", "network": "network alone", "neural": "the two mixed"}
TRAINING_TUNES, TRADITION_TUNES, FOLDS = 60, 75, 5
NOTES = 1000


@cache
def unseen_collections() -> dict[str, list[Score]]:
    """Folk tunes on which, and on whose twins, neither the network nor a mixer was trained."""
    files = sorted((data_folder() / "midi/folk-nottingham").glob("*.mid"))[::10]
    regions = {r: list(folk_songs("essenFolksong/*.abc", region=r)) for r in REPORTED_REGIONS}
    return {"Nottingham": [melody(each) for each in read_scores(files)], **regions}


def network_gain() -> Figure:
    sets = unseen_collections()
    sizes = (f"{len(each)} from {name}" for name, each in sets.items())
    return Figure(
        "What the network adds on unseen folk tunes (lower is better)",
        "bits per pitch",
        [
            Row(f"{name}, {label}", bits(scores, model, strict=True, folds=FOLDS))
            for name, scores in sets.items()
            for model, label in MODELS.items()
        ],
        f"`musiclib evaluate --strict --folds {FOLDS}` on each set of tunes: {', '.join(sizes)}. "
        "Nottingham is another collection, as MIDI with its repeats played out, of which every "
        "tenth tune is used. The others are regions of the Essen collection. The network saw none "
        "of them, nor any twin.",
        "The network was pretrained on thousands of other tunes, and the viewpoints know only the "
        "training folds. So this is not like for like with them, nor with IDyOM.",
    )


def chorales() -> Figure:
    scores = read_scores([data_folder() / "chorales185"])
    measured = []
    for training, test in split_folds(twin_groups([each.pitch for each in scores]), 10):
        style = Style([scores[at] for at in training])
        measured += [surprise(scores[at], style).bits for at in test]
    return Figure(
        "The 185 chorale melodies, with no twins and no looking ahead (lower is better)",
        "bits per pitch",
        [
            *(Row(label.capitalize(), bits(scores, m, strict=True)) for m, label in MODELS.items()),
            Row("musiclib surprise", round(float(np.concatenate(measured).mean()), 3)),
        ],
        "`musiclib evaluate --strict` with each model. The last row is the mixed model as "
        "`musiclib surprise` runs it, over 10 folds: with its shipped mixer, in C, and among all "
        "128 pitches.",
        "The network was pretrained on folk tunes, among them German hymn tunes, though no twin "
        "of a chorale. So these figures are not like for like with IDyOM's.",
    )


def n_grams(tune: Score) -> list[str]:
    """Runs of up to three intervals, degrees, or lengths at their places in the bar."""
    line = Line.of_melody(tune)
    sequences = {
        "interval": np.diff(line.note_symbols),
        "degree": (line.note_symbols - line.key.tonic) % 12 + 12 * (line.key.mode == "minor"),
        "length": line.rhythm,
        "rhythm": line.rhythm + 10**4 * line.position + 10**8 * line.bar_length,
    }
    return [
        f"{name} {values[at : at + n].tolist()}"
        for name, values in sequences.items()
        for n in (1, 2, 3)
        for at in range(len(values) - n + 1)
    ]


def attribution(traditions: Mapping[str, Sequence[Score]]) -> Iterator[tuple[str, float]]:
    """Each method's percentage right, by cross-validation with twins in one fold."""
    tunes = [melody(each) for scores in traditions.values() for each in scores]
    names = [name for name, scores in traditions.items() for _ in scores]
    grams = list(map(n_grams, tunes))
    baselines = {
        "logistic regression": make_pipeline(
            TfidfVectorizer(analyzer=list, sublinear_tf=True), LogisticRegression(C=100)
        ),
        "naive Bayes": make_pipeline(CountVectorizer(analyzer=list, binary=True), MultinomialNB()),
    }
    right = dict.fromkeys(["ours", *baselines], 0)
    for training, test in split_folds(twin_groups([each.pitch for each in tunes]), FOLDS):
        own = {n: [at for at in training if names[at] == n][:TRAINING_TUNES] for n in traditions}
        styles = {name: Style([tunes[at] for at in each]) for name, each in own.items()}
        right["ours"] += sum(rank_styles(tunes[at], styles)[0].name == names[at] for at in test)
        learned = [at for each in own.values() for at in each]
        for method, baseline in baselines.items():
            baseline.fit([grams[at] for at in learned], [names[at] for at in learned])
            guesses = baseline.predict([grams[at] for at in test])
            right[method] += int(np.sum(guesses == [names[at] for at in test]))
    return ((method, round(100 * count / len(tunes), 1)) for method, count in right.items())


def spread(scores: Sequence[Score]) -> list[Score]:
    return [scores[at] for at in np.linspace(0, len(scores) - 1, TRADITION_TUNES).astype(int)]


def whose() -> Figure:
    books = ("oneills1850", "airdsAirs", "ryansMammoth")
    tasks = {
        "Three traditions": {name: spread(each) for name, each in unseen_collections().items()},
        "Three fiddle books": {each: spread(list(folk_songs(f"{each}/*.abc"))) for each in books},
    }
    return Figure(
        f"Whose is this? Naming a tune's style from {TRAINING_TUNES} tunes of each",
        "% right",
        [
            *(
                Row(f"{task}, {method}", percent, "ours" if method == "ours" else "control")
                for task, traditions in tasks.items()
                for method, percent in attribution(traditions)
            ),
            Row("Chance", 33.3, "control"),
        ],
        f"{TRADITION_TUNES} tunes from each source, in {FOLDS} folds with twins together, learning "
        f"from up to {TRAINING_TUNES} of each. The traditions are Nottingham, Alsace and Shanxi. "
        "The books are O'Neill's, Aird's and Ryan's, whose repertoires overlap. The baselines "
        "count runs of up to three intervals, degrees and rhythms.",
        "Every method may also learn a source's habits of notation. The mixers, which hold no "
        "melodies, were trained on a few tunes from the fiddle books.",
    )


def speed() -> Figure:
    files = sorted((data_folder() / "midi/classical-pianomidide").glob("*.mid"))[::7]
    lines = (melody(read_score(each)) for each in files)
    tunes = [each.select(np.arange(NOTES)) for each in islice(filter(is_long, lines), 8)]
    style = Style(builtin_set("chorales"))
    surprise(style.scores[0], style)
    times = []
    for tune in tunes:
        start = time.process_time()
        surprise(tune, style)
        times.append(time.process_time() - start)
    return Figure(
        f"The surprise of {NOTES:,} notes",
        "CPU seconds",
        [Row("Median", round(float(np.median(times)), 2)), Row("Slowest", round(max(times), 2))],
        f"Pitch and rhythm of {len(tunes)} piano melodies from MIDI files, with the neural model "
        "and both memories, once the chorales have been read and counted.",
    )


def is_long(tune: Score) -> bool:
    return len(tune) >= NOTES


def run() -> list[Figure]:
    return [network_gain(), chorales(), whose(), speed()]
