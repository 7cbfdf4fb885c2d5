"""Learn the harmonizer from the chorales in music21's corpus: ``python -m training.harmonizer``.

Settings of one tune stay together. A fifth of the tunes are held out for the benchmark.
"""

import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from musiclib.files import replace_file
from musiclib.harmony.harmonizing.chords import OUTSIDE, Chord, ChordTable
from musiclib.harmony.harmonizing.model import MODEL_FILE, WIDEST, FeatureMaker, Model, table_shapes
from musiclib.harmony.harmonizing.steps import Place
from musiclib.score.model import Floats, Ints
from training.chorales import Chorale, chorales

LEAST_USES = 12
EPOCHS = 6
LEARNING_RATE = 0.12
DECAY = 0.003  # of each weight, for each chorale


def vocabulary(pieces: Sequence[Chorale]) -> tuple[Chord, ...]:
    """The common chords. Of the six-fours, only the cadential one can be placed by rule."""
    counts = Counter(chord for piece in pieces for chord in piece.chords)
    return tuple(
        chord
        for chord, count in counts.most_common()
        if count >= LEAST_USES and not (chord.is_six_four and chord.degree)
    )


def nearest(chords: Sequence[Chord], table: ChordTable) -> Ints:
    """Each chord's row in the table, or the row with the most notes in common."""
    own = ChordTable(chords)
    alike = ((own.role[:, None] == OUTSIDE) == (table.role == OUTSIDE)).sum(axis=2)
    same_root, same_bass = own.degree[:, None] == table.degree, own.bass[:, None] == table.bass
    return (alike + 0.5 * same_root + 0.7 * same_bass).argmax(axis=1)


def marginals(single: Floats, pairs: Floats) -> tuple[Floats, Floats]:
    """The probability of each chord at each step, and of each pair, by forward-backward."""
    single = np.exp(single - single.max(axis=1, keepdims=True))
    pairs = np.exp(pairs) * single[1:, None, :]
    forward, backward = single.copy(), np.ones_like(single)
    for index, pair in enumerate(pairs):
        forward[index + 1] = forward[index] @ pair / forward[index].sum()
    for index in reversed(range(len(pairs))):
        backward[index] = pairs[index] @ backward[index + 1] / backward[index + 1].sum()
    pairs *= forward[:-1, :, None]
    pairs *= backward[1:, None, :]
    pairs /= pairs.sum(axis=(1, 2), keepdims=True)
    both = forward * backward
    return both / both.sum(axis=1, keepdims=True), pairs


def gradient(model: Model, maker: FeatureMaker, piece: Chorale, answer: Ints) -> dict[str, Floats]:
    """The gradient of the negative log likelihood of Bach's chords."""
    features = maker.of_steps(piece.steps)
    places = defaultdict(list)
    for index, (before, step) in enumerate(pairwise(piece.steps)):
        for context in maker.pair_contexts(before, step):
            places[context].append(index)
    pair_features = {context: maker.of_pair(*context) for context in places}
    pairs = np.zeros((len(answer) - 1, len(model.vocabulary), len(model.vocabulary)))
    for context, indices in places.items():
        pairs[indices] += model.score([pair_features[context]])

    single, pairs = marginals(model.score(features), pairs)
    single[np.arange(len(answer)), answer] -= 1
    pairs[np.arange(len(pairs)), answer[:-1], answer[1:]] -= 1
    errors = [(feature, single) for feature in features]
    errors += [(pair_features[each], pairs[at].sum(axis=0)) for each, at in places.items()]
    total = {name: np.zeros(table.size) for name, table in model.weights.items()}
    for (name, entries), error in errors:
        total[name] += np.bincount(entries.ravel(), error.ravel(), total[name].size)
    return {name: each.reshape(model.weights[name].shape) for name, each in total.items()}


def voice_costs(pieces: Sequence[Chorale]) -> dict[str, Floats]:
    """Negative log frequencies of the lower voices' pitches, moves within phrases, and gaps."""
    voices = np.concatenate([piece.voices for piece in pieces])
    goes_on = np.array([step.place < Place.CADENCE for piece in pieces for step in piece.steps])
    moves = np.diff(voices[:, 1:], axis=0)[goes_on[:-1]]

    def costs(values: Ints, size: int) -> Floats:
        counts = np.array(
            [np.bincount(each, minlength=size) for each in values.clip(0, size - 1).T]
        )
        return np.log((counts.max(axis=1, keepdims=True) + 1) / (counts + 1))

    # Bach's keys favour some pitches, which says nothing about where a voice lies best.
    pitches = np.concatenate([voices[:, 1:] + move for move in range(-2, 3)])
    return {
        "pitch_cost": costs(pitches, 128),
        "move_cost": costs(moves + WIDEST, 2 * WIDEST + 1),
        "gap_cost": costs(-np.diff(voices, axis=1), WIDEST + 1),
    }


def fit(pieces: Sequence[Chorale]) -> Model:
    """Train by AdaGrad, a chorale at a time."""
    chords = vocabulary(pieces)
    table = ChordTable(chords)
    maker = FeatureMaker(table, len(chords))
    weights = {name: np.zeros(shape) for name, shape in table_shapes(len(chords)).items()}
    model = Model(chords, weights, **voice_costs(pieces))
    squares = {name: np.full(each.shape, 0.5) for name, each in weights.items()}
    answers = [nearest(piece.chords, table) for piece in pieces]
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        for index in random.permutation(len(pieces)):
            for name, slope in gradient(model, maker, pieces[index], answers[index]).items():
                slope += DECAY * weights[name]
                squares[name] += slope**2
                weights[name] -= LEARNING_RATE * slope / np.sqrt(squares[name])
    return model


def main() -> None:
    pieces = [piece for piece in chorales() if not piece.is_held_out]
    model = fit(pieces)
    arrays: dict = {name: each.astype(np.float16) for name, each in model.weights.items()}
    arrays |= {name: getattr(model, name) for name in ("pitch_cost", "move_cost", "gap_cost")}
    packed = io.BytesIO()
    np.savez_compressed(packed, vocabulary=np.array(model.vocabulary), **arrays)
    replace_file(MODEL_FILE, packed.getvalue())
    print(f"{len(model.vocabulary)} chords, from {len(pieces)} chorales")


if __name__ == "__main__":
    main()
