import threading
from dataclasses import replace

import numpy as np
import pytest

from musiclib import MusiclibError, Score, write_score
from musiclib.corpus.builtin import builtin_set
from musiclib.harmony import train
from musiclib.harmony.experiments.chords import chord_distances
from musiclib.harmony.experiments.keys import key_distances, preludes
from musiclib.harmony.names import parse_chord
from musiclib.harmony.settings import EmbeddingSettings
from musiclib.harmony.slices import transposed
from musiclib.harmony.train import train_embedding, train_on_slices
from training.harmony import without_quotations

QUICK = EmbeddingSettings(size=8, epochs=2)


def test_the_seed_fixes_the_vectors(cadences):
    first, again, other = (train_embedding(cadences, replace(QUICK, seed=n)) for n in (1, 1, 2))
    assert np.array_equal(first.vectors, again.vectors)
    assert not np.allclose(first.vectors, other.vectors)


def test_the_window_changes_the_vectors(cadences):
    narrow, wide = (train_embedding(cadences, replace(QUICK, window=n)) for n in (1, 8))
    assert not np.allclose(narrow.vectors, wide.vectors)


def test_rare_slices_share_the_dummy_word(small):
    assert small.vectors.shape == (5, 8)
    assert small.slices[0] == parse_chord("C")
    assert small.dummy.any()
    assert small.coverage(np.array([parse_chord("C"), 0, parse_chord("F#")])) == 0.5


def test_all_keys_gives_each_transposition_the_same_count(cadences):
    embedding = train_embedding(cadences, QUICK)
    counts = dict(zip(embedding.slices, embedding.counts, strict=True))
    assert len(counts) == 36
    assert embedding.counts.sum() == 12 * 20 * 40
    assert all(counts[transposed(each, 5)] == count for each, count in counts.items())


def test_progress_rises_to_one(cadences):
    shares = []
    train_embedding(cadences, QUICK, progress=shares.append)
    assert len(shares) > 10
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_end_of_a_very_long_piece_is_learned():
    c, g, d, a = map(parse_chord, "CGDA")
    piece = np.concatenate([np.tile([c, g], 6000), np.tile([d, a], 2000)])
    embedding = train_on_slices([piece], replace(QUICK, all_keys=False, subsample=0))
    assert np.linalg.norm(embedding.lookup(d)) > 1  # untrained vectors are shorter than 0.36


def test_chorales_pass_the_tests_unless_shuffled_across_pieces():
    settings = EmbeddingSettings(size=32, epochs=4)
    ordered, within, across = (
        train_embedding(builtin_set("chorales"), replace(settings, shuffled=each))
        for each in (False, "within", True)
    )
    assert ordered.counts.tolist() == within.counts.tolist() == across.counts.tolist()
    for embedding in (ordered, within):
        assert chord_distances(embedding).keys_passed >= 10
        assert key_distances(embedding).correlation > 0.95
    assert chord_distances(across).keys_passed <= 3


def test_shuffling_within_pieces_loses_their_order_and_keeps_them_apart():
    # Each piece has two halves of ten slices each, which only the order of its beats tells apart.
    random = np.random.default_rng(0)
    pieces = [
        first + np.repeat([0, 10], 40) + random.integers(10, size=80) for first in (1, 21) * 50
    ]
    settings = replace(QUICK, all_keys=False, subsample=0, epochs=20)
    ordered = train_on_slices(pieces, settings)
    within = train_on_slices(pieces, replace(settings, shuffled="within"))
    assert ordered.distance(1, 2) < 0.1 < 0.3 < ordered.distance(1, 11)
    assert within.distance(1, 11) < 0.1 < 0.3 < within.distance(1, 21)


def test_an_exception_from_progress_stops_a_long_training_and_leaves_no_thread(cadences):
    shares, threads = [], set(threading.enumerate())

    def stop(share):
        shares.append(share)
        assert set(threading.enumerate()) <= threads
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_embedding(cadences, replace(QUICK, epochs=1000), progress=stop)
    (share,) = shares
    assert share * 1000 * 12 * 20 * 40 <= 10_000  # beats trained on before the first call


def test_a_lone_score_file_or_folder_is_a_list_of_one(cadences, tmp_path):
    write_score(cadences[0], tmp_path / "one.mid")
    expected = train_embedding(cadences[:1], QUICK).vectors
    for given in (cadences[0], tmp_path, str(tmp_path / "one.mid"), [tmp_path / "one.mid"]):
        assert np.array_equal(train_embedding(given, QUICK).vectors, expected)


@pytest.mark.parametrize("scores", [[], [Score.from_notes([(0, 1, 60)])]])
def test_too_little_music_is_refused(scores):
    with pytest.raises(MusiclibError, match="too little music"):
        train_embedding(scores)


def test_without_gensim_training_says_so(monkeypatch, cadences):
    monkeypatch.setattr(train, "find_spec", lambda name: None)
    with pytest.raises(MusiclibError, match="needs the gensim package"):
        train_embedding(cadences)


def test_a_piece_that_quotes_a_prelude_in_another_key_is_not_trained_on():
    prelude, other = preludes("major")[:2]
    quoting = np.concatenate([other, transposed(np.repeat(prelude, 2), 5)])
    assert [len(each) for each in without_quotations([quoting, other], [prelude])] == [len(other)]
