"""Learn the weights with which the experts are mixed: ``python -m training.markov_mixers``.

The weights say how far to trust each expert, and hold no melodies. They are learned at many orders
and sizes of training set, on tunes that the network has not seen and that are in no built-in set.
Run this after ``python -m training.neural``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from musiclib.files import replace_file
from musiclib.models.line import COMMON_RHYTHMS, Line, line_in_c, training_line
from musiclib.models.neural.model import network_predictions
from musiclib.models.registry import MEMORIES
from musiclib.models.viewpoints.experts import Experts
from musiclib.models.viewpoints.mixer import MIXERS_FILE, ExpertMixer, TrainingBatch, pack_mixers
from musiclib.models.viewpoints.system import (
    PITCH_SYSTEM,
    RHYTHM_SYSTEM,
    Predictions,
)
from musiclib.score.io.batch import read_scores
from musiclib.score.melody import melody
from musiclib.score.model import Ints
from training.neural.tunes import read_collections, reported_melodies, split_tunes
from training.outside_data import data_folder

ORDERS = (0, 1, 2, 3, 4, 6, 8, 12, 12)
SIZES = (2, 20, 120)
TESTED = 4  # tunes in a batch
NOTES = slice(0, 128)  # of each

Collection = tuple[list[Line], list[Line]]  # tunes to predict, and others to count


def art_songs() -> Collection:
    """Some music that is not folk, so that the mixers learn when to doubt the network."""
    files = sorted((data_folder() / "scores" / "lieder").rglob("*.mxl"))[::9]
    lines = [Line.of_melody(melody(each)) for each in read_scores(files)]
    return lines[::3], [*lines[1::3], *lines[2::3]]


def batches(experts: Experts, collections: Sequence[Collection]) -> Iterator[TrainingBatch]:
    """Predictions on a few held-out tunes, for each collection, order and size."""
    random, system = np.random.default_rng(0), experts.system
    for (held_out, others), order, size in product(collections, ORDERS, SIZES):
        tests = [held_out[at] for at in random.permutation(len(held_out))[:TESTED]]
        prepare = training_line if random.random() < 0.3 else line_in_c  # which keeps pickups
        pieces = [(line, system.features(line)) for line in map(prepare, tests)]
        lines = [others[at] for at in random.permutation(len(others))[:size]]
        counted = [system.features(prepare(each)) for each in lines]
        every = [*counted, *(features for _, features in pieces)]
        alphabet = np.unique(np.concatenate([each.target for each in every]))
        if random.random() < 0.5:  # Composing offers what it has met, and surprise offers more.
            alphabet = _widened(alphabet, is_pitch=system is PITCH_SYSTEM)
        table = system.count(counted, order)
        predictions = [experts.predict(table, *each, NOTES, order, alphabet) for each in pieces]
        targets = np.concatenate([features.target[NOTES] for _, features in pieces])
        yield Predictions.join(predictions), alphabet.searchsorted(targets)


def _widened(alphabet: Ints, *, is_pitch: bool) -> Ints:
    if is_pitch:
        return np.arange(alphabet[0] - 6, alphabet[-1] + 7)
    return np.union1d(alphabet, COMMON_RHYTHMS)


def fit_mixers(collections: Sequence[Collection]) -> dict[str, ExpertMixer]:
    """A mixer for each choice of experts. Each choice takes its columns of the same batches."""
    mixers = {}
    for every in Experts(PITCH_SYSTEM, network=network_predictions), Experts(RHYTHM_SYSTEM):
        found = list(batches(every, collections))
        for network, memory in product(dict.fromkeys([None, every.network]), MEMORIES):
            chosen = replace(every, network=network, memory=memory)
            columns = [every.labels().index(each) for each in chosen.labels()]
            own = [
                (Predictions(each.log_ratio[..., columns], each.confidence[..., columns]), targets)
                for each, targets in found
            ]
            mixers[chosen.name] = ExpertMixer.fit(own, chosen.first_weights(), epochs=4)
    return mixers


def main() -> None:
    tunes = split_tunes(read_collections(), reported_melodies())
    collections = [*zip(tunes.held_out, tunes.others, strict=True), art_songs()]
    replace_file(MIXERS_FILE, pack_mixers(fit_mixers(collections)))


if __name__ == "__main__":
    main()
