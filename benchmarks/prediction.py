"""How well each model predicts melodies that it was not trained on, beside IDyOM."""

from musiclib.evidence import Column, Comparison, Entry, Kind
from musiclib.models.evaluation import evaluate
from musiclib.models.folds import twin_groups
from musiclib.score.io.batch import read_scores
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

_IDYOM_BITS = 1.953
_MODELS: dict[str, tuple[str, Kind]] = {
    "neural": ("Neural model: the next two, mixed", "ours"),
    "viewpoints": ("Viewpoint model", "ours"),
    "network": ("The network alone", "ours"),
    "plain": ("Plain Markov chain", "baseline"),
}


def run() -> list[Comparison]:
    chorales = read_scores([data_folder() / "chorales185"])
    folk = {name: list(folk_songs("essenFolksong/*.abc", region=name)) for name in REPORTED_REGIONS}
    strict_sets = {"Chorales": chorales, **folk}
    tests = {"Chorales": (chorales, False)}
    tests |= {f"{name}, strict": (scores, True) for name, scores in strict_sets.items()}
    bits = {
        model: [
            evaluate(scores, model=model, strict=strict).pitch_bits
            for scores, strict in tests.values()
        ]
        for model in _MODELS
    }
    twins = sum(len(each) for each in twin_groups([s.pitch for s in chorales]) if len(each) > 1)
    sizes = " and ".join(f"{len(scores)} from {name}" for name, scores in folk.items())
    comparison = Comparison(
        title="How well is the next note predicted?",
        answer=f"On the standard chorale test the viewpoint model needs {bits['viewpoints'][0]:.2f}"
        f" bits a pitch, against {_IDYOM_BITS:.2f} for IDyOM. That test flatters every model: with "
        f"no twin tunes and no looking ahead for the key, it needs {bits['viewpoints'][1]:.2f}.",
        measure="Bits a pitch; lower is better",
        columns=[Column(heading, decimals=2) for heading in tests],
        entries=[
            *(Entry(label, bits[model], kind) for model, (label, kind) in _MODELS.items()),
            Entry("IDyOM, best viewpoints", [_IDYOM_BITS, *[None] * len(strict_sets)], "published"),
        ],
        method=f"`musiclib evaluate`: 10-fold cross-validation over {len(chorales)} chorale "
        f"melodies, and over folk songs, {sizes}. None was used to choose a setting. In the first "
        f"column the key is estimated from the whole piece, and {twins} melodies have a twin that "
        "may be in the training folds. With `--strict`, twins share a fold, and the key is "
        "followed from the signature, if any, and earlier notes.",
        caveat="IDyOM's folds differ, and it was given each key, meter and phrase, which our "
        "files of the chorales lack. The network was pretrained on thousands of other folk and "
        "hymn tunes, though on no twin of these, so its two rows are not like for like with the "
        "rest. The home-key finder's training set holds a few of the Alsace songs.",
        sources="The chorales and IDyOM's figure are from Marcus Pearce's thesis (2005), and the "
        "files from Guilhem Marion's IDyOMpy paper code. The songs are from the Essen collection "
        "in music21's corpus.",
    )
    return [comparison]
