from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.models.information import pitch_surprise
from musiclib.models.line import Line
from musiclib.models.neural.inference import WEIGHTS_FILE, run_window, shipped_weights
from musiclib.models.neural.inputs import network_inputs
from musiclib.models.neural.model import NetworkAlone, network_predictions
from musiclib.models.neural.network import forward

ALPHABET = np.arange(50, 90)


def reel(number):
    return Line.of_melody(builtin_set("reels")[number]).without_rests()


def window_outputs(notes, start):
    found = run_window(notes, start)
    return np.hstack([found.outputs, found.near_nats])[: len(notes)]


def in_a_new_thread(function, *arguments):
    """Which has read nothing yet."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@pytest.mark.training
def test_numpy_gives_what_training_computes():
    torch = pytest.importorskip("torch")
    from training.neural.fit import TorchOperations

    notes = reel(0)[:60]
    features, angles = map(torch.from_numpy, network_inputs(notes))
    weights = {name: torch.from_numpy(each) for name, each in shipped_weights().items()}
    trained = forward(weights, features, TorchOperations(angles, torch.float32))
    np.testing.assert_allclose(run_window(notes, 0).outputs[:60], trained, atol=1e-3)


def test_what_was_read_before_changes_nothing():
    notes = reel(1)[:50]
    changed = replace(notes, symbol=np.where(np.arange(50) == 20, 61, notes.symbol))
    slower = replace(notes, length=np.where(np.arange(50) == 30, 96, notes.length))
    for each in (notes[:10], notes[:11], notes, changed, notes[:30], slower, reel(2)[:50], notes):
        fresh = in_a_new_thread(window_outputs, each, 0)
        np.testing.assert_allclose(window_outputs(each, 0), fresh, atol=1e-3)


def test_a_tune_is_predicted_alike_in_every_key():
    notes = reel(3)
    moved = replace(notes, symbol=notes.symbol - 17)
    here = network_predictions(notes, slice(0, 999), ALPHABET)
    there = in_a_new_thread(network_predictions, moved, slice(0, 999), ALPHABET - 17)
    np.testing.assert_allclose(here.log_ratio, there.log_ratio, atol=1e-3)


def test_the_network_alone_predicts_reels_that_it_never_saw_and_is_small():
    alone = NetworkAlone.fit([], max_order=0)
    bits = [pitch_surprise(alone, reel(at), order=0, alphabet=ALPHABET).bits for at in range(5)]
    assert np.concatenate(bits).mean() < 2
    assert WEIGHTS_FILE.stat().st_size < 3_000_000
