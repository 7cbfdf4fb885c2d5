"""The experiments of Chuan et al. (2018) on the shipped embeddings and their controls."""

from statistics import mean

from musiclib.evidence import Column, Comparison, Entry
from musiclib.harmony.experiments.findings import controls_note
from musiclib.harmony.experiments.suite import shipped_experiments
from musiclib.harmony.settings import PAPER_CITATION
from musiclib.harmony.storage import CONTROLS, LABELS

_KEYS = 24


def _keys_passed(embedding: str) -> int:
    return sum(each.keys_passed for each in shipped_experiments(embedding).chords.values())


def _entry(embedding: str) -> Entry:
    found = shipped_experiments(embedding)
    values = [
        100 * _keys_passed(embedding) / _KEYS,
        mean(each.correlation for each in found.keys.values()),
        100 * found.analogies.by_adding_among_triads,
        100 * found.analogies.by_rotating,
    ]
    return Entry(LABELS[embedding], values, "baseline" if embedding in CONTROLS else "ours")


def run() -> list[Comparison]:
    comparison = Comparison(
        title="Has word2vec learned harmony?",
        answer="Less than it seems. A key's own chords lie nearer its tonic than foreign ones do "
        f"in {_keys_passed('ours')} of the {_KEYS} keys. But shuffle each piece's beats, so that "
        f"no progression is left to learn, and they still do in {_keys_passed('shuffled-within')}.",
        measure="Tests of each set of vectors; higher is better",
        columns=[
            Column("Chord test", "%", 0),
            Column("Circle of fifths", decimals=2),
            Column("Analogy by adding", "%", 0),
            Column("Analogy by rotating", "%", 0),
        ],
        entries=list(map(_entry, LABELS)),
        method="A major key passes the chord test if V, IV and vi are all nearer its tonic than "
        "♭III, ♭II and v; a minor key, if V, iv and ♭III beat vi, ♭ii and III. The circle of "
        "fifths is the rank correlation between steps round it and the distance between one "
        "unseen prelude in two keys. The analogies are "
        f"{shipped_experiments('ours').analogies.questions} questions like “C is to G as D is to "
        "?”. Adding answers with the triad nearest b − a + c. Rotating applies an orthogonal map, "
        f"fitted without triads, and may answer with any slice. {controls_note()}",
        caveat="Each embedding is one training run. Ours is trained in all 12 keys, so its keys "
        "are not independent trials. Note overlap ties in the chord test, which counts as a "
        "failure. Rotating is told the interval, and learns from many pairs where adding sees "
        "one. The tests follow the paper's, but for the minor keys and the rotation.",
        sources=f"{PAPER_CITATION}. The preludes of Bach's Well-Tempered Clavier I are from When "
        "in Rome, by Mark Gotham and contributors.",
    )
    return [comparison]
