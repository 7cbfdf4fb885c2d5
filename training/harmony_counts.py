"""Count what follows each slice, and profile sets of music: ``python -m training.harmony_counts``.

Both use the analysis network, so run this again after ``python -m training.analysis``.
"""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from musiclib.corpus.builtin import BUILTIN_SETS, STYLE_SETS, builtin_set
from musiclib.files import replace_file
from musiclib.harmony.comparison import PROFILES_FILE, harmony_profile
from musiclib.harmony.storage import shipped_file
from musiclib.harmony.successors import count_successors
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from training.harmony import training_scores
from training.outside_data import data_folder

_MOST_PIECES = 100
_OUTSIDE_SETS = {
    "Mozart sonatas": "scores/piano/dcml/mozart_sonatas",
    "Schubert songs": "scores/lieder/Schubert-_Franz",
    "Chopin mazurkas": "scores/piano/dcml/chopin_mazurkas",
    "Debussy piano music": "scores/piano/dcml/debussy_corpus",
    "Joplin rags": "midi/ragtime-joplin",
    "Pop songs": "midi/pop-pop909",
}
_CREDIT = (
    "Counted by Musiclib's analysis of music21's corpus, the DCML corpora (Mozart, Chopin, "
    "Debussy), OpenScore Lieder (Schubert), Joplin's rags and POP909. It holds no notes."
)


def profiled_sets() -> Iterator[tuple[str, Sequence[Score]]]:
    """The chorales, the other sets in several voices by date, and then the built-in tunes."""
    chorales, *tunes = STYLE_SETS
    yield BUILTIN_SETS[chorales], builtin_set(chorales)
    for name, folder in _OUTSIDE_SETS.items():
        yield name, read_scores(sorted((data_folder() / folder).iterdir())[:_MOST_PIECES])
    for name in tunes:
        yield BUILTIN_SETS[name], builtin_set(name)


def main() -> None:
    file = io.BytesIO()
    counts = count_successors(training_scores()).astype(np.uint32)
    np.savez_compressed(file, allow_pickle=False, version=1, counts=counts)
    replace_file(shipped_file("successors"), file.getvalue())

    profiles = {name: asdict(harmony_profile(scores)) for name, scores in profiled_sets()}
    stored = {"version": 1, "credit": _CREDIT, "profiles": profiles}
    text = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    replace_file(PROFILES_FILE, f"{text}\n".encode())


if __name__ == "__main__":
    main()
