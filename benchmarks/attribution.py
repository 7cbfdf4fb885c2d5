"""How often a tune's collection is named from its surprise, beside ordinary classifiers."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from musiclib.evidence import Column, Comparison, Entry
from musiclib.models.attribution import rank_styles
from musiclib.models.folds import split_folds, twin_groups
from musiclib.models.line import Line
from musiclib.models.style import Style
from musiclib.score.io.batch import read_scores
from musiclib.score.melody import melody
from musiclib.score.model import Score
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

_TRAINING_TUNES, _TUNES, _FOLDS = 60, 75, 5
_FIDDLE_BOOKS = ("oneills1850", "airdsAirs", "ryansMammoth")
_OURS = "Musiclib"


def _n_grams(tune: Score) -> list[str]:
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


def _spread(scores: Sequence[Score]) -> list[Score]:
    return [scores[at] for at in np.linspace(0, len(scores) - 1, _TUNES).astype(int)]


def _percent_right(collections: Mapping[str, Sequence[Score]]) -> dict[str, float]:
    """Each method's accuracy, by cross-validation with twins in one fold."""
    tunes = [melody(each) for scores in collections.values() for each in _spread(scores)]
    names = [name for name in collections for _ in range(_TUNES)]
    grams = list(map(_n_grams, tunes))
    baselines = {
        "Logistic regression": make_pipeline(
            TfidfVectorizer(analyzer=list, sublinear_tf=True), LogisticRegression(C=100)
        ),
        "Naive Bayes": make_pipeline(CountVectorizer(analyzer=list, binary=True), MultinomialNB()),
    }
    right = dict.fromkeys([_OURS, *baselines], 0)
    for training, test in split_folds(twin_groups([each.pitch for each in tunes]), _FOLDS):
        own = {n: [at for at in training if names[at] == n][:_TRAINING_TUNES] for n in collections}
        styles = {name: Style([tunes[at] for at in each]) for name, each in own.items()}
        right[_OURS] += sum(rank_styles(tunes[at], styles)[0].name == names[at] for at in test)
        learned = [at for each in own.values() for at in each]
        for method, baseline in baselines.items():
            baseline.fit([grams[at] for at in learned], [names[at] for at in learned])
            guesses = baseline.predict([grams[at] for at in test])
            right[method] += int(np.sum(guesses == [names[at] for at in test]))
    return {method: 100 * count / len(tunes) for method, count in right.items()}


def run() -> list[Comparison]:
    nottingham = read_scores(sorted(data_folder().glob("midi/folk-nottingham/*.mid"))[::10])
    regions = {r: list(folk_songs("essenFolksong/*.abc", region=r)) for r in REPORTED_REGIONS}
    far = _percent_right({"Nottingham": nottingham, **regions})
    near = _percent_right({book: list(folk_songs(f"{book}/*.abc")) for book in _FIDDLE_BOOKS})
    best = max(near[method] for method in near if method != _OURS)
    comparison = Comparison(
        title="Can it tell where a tune is from?",
        answer=f"Among three distant traditions it is right for {far[_OURS]:.0f}% of tunes. Among "
        f"three books of fiddle tunes it is right for {near[_OURS]:.0f}%, and an ordinary "
        f"classifier for {best:.0f}%.",
        measure="Tunes given to the right one of three",
        columns=[Column("Traditions", "%", 0), Column("Fiddle books", "%", 0)],
        entries=[
            *(Entry(m, [far[m], near[m]], "ours" if m == _OURS else "baseline") for m in far),
            Entry("Chance", [100 / 3, 100 / 3], "baseline"),
        ],
        method=f"{_TUNES} tunes from each source, in {_FOLDS} folds with twins together, learning "
        f"from up to {_TRAINING_TUNES} of each. Musiclib names the style that the tune surprises "
        "least. The classifiers count runs of up to three intervals, degrees and rhythms.",
        caveat="Every method may also learn a source's habits of notation, and the books' "
        "repertoires overlap. The mixers, which hold no melodies, were trained on a few tunes "
        "from the books. With so few tunes, a figure is good to about 5 points.",
        sources="The traditions are the Nottingham collection, and the Essen collection's songs "
        "from Alsace and Shanxi. The books are O'Neill's, Aird's and Ryan's, in music21's corpus.",
    )
    return [comparison]
