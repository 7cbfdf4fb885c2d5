"""Learn the weights with which the viewpoint model composes: ``python -m training.markov_mixers``.

The weights say how far to trust each memory, and hold no melodies. They are learned at many
orders and sizes of training set, from collections that are in no built-in set. ``musiclib
evaluate`` does not use them.
"""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from musiclib.files import replace_file
from musiclib.models.line import Line, training_line
from musiclib.models.viewpoints.mixer import MIXERS_FILE, ExpertMixer, TrainingBatch, pack_mixers
from musiclib.models.viewpoints.system import (
    PITCH_SYSTEM,
    RHYTHM_SYSTEM,
    FeatureTable,
    Predictions,
    ViewpointSystem,
)
from musiclib.score.melody import melody
from training.folk_songs import folk_songs

COLLECTIONS = (
    "essenFolksong/altdeu10.abc",
    "essenFolksong/ballad40.abc",
    "essenFolksong/han2.abc",
    "essenFolksong/lot.abc",
    "essenFolksong/lux.abc",
    "essenFolksong/zuccal0.abc",
    "oneills1850/0[1-4]*.abc",
    "airdsAirs/book1.abc",
)
ORDERS = (0, 1, 2, 3, 4, 6, 8, 12)
SIZES = (2, 20, 120)
HELD_OUT = 6


def batches(system: ViewpointSystem, collections: list[list[Line]]) -> Iterator[TrainingBatch]:
    """Predictions on a few held-out songs, for each collection, order and size."""
    random = np.random.default_rng(0)
    for lines in collections:
        pieces = [system.features(each) for each in lines]
        for order, size in product(ORDERS, SIZES):
            drawn = [pieces[at] for at in random.permutation(len(pieces))[: HELD_OUT + size]]
            alphabet = np.unique(FeatureTable.join(drawn).target)
            table = system.count(FeatureTable.join(drawn[HELD_OUT:]), order)
            tests = [(each, each.blocks()[0]) for each in drawn[:HELD_OUT]]
            predictions = [
                system.predict(table, each, notes, order, alphabet) for each, notes in tests
            ]
            targets = np.concatenate([each.target[notes] for each, notes in tests])
            yield Predictions.join(predictions), alphabet.searchsorted(targets)


def main() -> None:
    collections = [
        [training_line(Line.of_melody(melody(each))) for each in islice(folk_songs(files), 200)]
        for files in COLLECTIONS
    ]
    mixers = {
        system.name: ExpertMixer.fit(list(batches(system, collections)))
        for system in (PITCH_SYSTEM, RHYTHM_SYSTEM)
    }
    replace_file(MIXERS_FILE, pack_mixers(mixers))


if __name__ == "__main__":
    main()
