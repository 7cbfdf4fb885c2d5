"""The checks that every model in the registry must pass."""

from dataclasses import replace

import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.generation.compose import compose
from musiclib.generation.explain import explain
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.typed import parse_notes
from musiclib.models.information import pitch_surprise
from musiclib.models.line import Line
from musiclib.models.registry import MODELS, ModelInfo
from musiclib.score.image.columns import REST
from musiclib.score.model import Score

every_order = pytest.mark.parametrize("order", [0, 1, 12])


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def repertoire():
    return Repertoire(builtin_set("chorales")[:8])


@pytest.fixture(scope="module")
def fitted(repertoire, name):
    return repertoire.fitted(name)


@pytest.fixture(scope="module")
def line(fitted):
    """Training music, so that long contexts match, with two notes turned into rests."""
    start = fitted.lines[0][:24]
    return replace(start, symbol=np.where(np.isin(np.arange(24), [9, 20]), REST, start.symbol))


@every_order
def test_distributions_sum_to_one_and_rule_nothing_out(fitted, line, order):
    unseen = fitted.symbols.max() + 1
    symbols = fitted.model.predict_symbols(
        line, order=order, alphabet=np.append(fitted.symbols, unseen)
    )
    rhythms = fitted.model.predict_rhythms(line, order=order, alphabet=fitted.rhythms)
    assert symbols.shape == (22, len(fitted.symbols) + 1)
    assert rhythms.shape == (24, len(fitted.rhythms))
    for each in (symbols, rhythms):
        assert each.min() > 0
        np.testing.assert_allclose(each.sum(axis=1), 1, atol=1e-5)


@every_order
def test_a_symbol_is_predicted_without_itself_or_anything_later(fitted, line, order):
    options = {"order": order, "alphabet": fitted.symbols}
    whole = pitch_surprise(fitted.model, line, **options).distributions
    for note, event in enumerate(np.flatnonzero(line.symbol != REST)):
        draft = replace(line[: event + 1], symbol=np.append(line.symbol[:event], 0))
        [alone] = fitted.model.predict_symbols(draft, first=event, **options)
        np.testing.assert_allclose(alone, whole[note], atol=1e-4)


@every_order
def test_a_rhythm_is_predicted_without_itself_or_anything_later(fitted, line, order):
    options = {"order": order, "alphabet": fitted.rhythms}
    whole = fitted.model.predict_rhythms(line, **options)
    for event in range(len(line)):
        draft = replace(
            line[: event + 1],
            length=np.append(line.length[:event], 0),
            symbol=np.append(line.symbol[:event], 0),
        )
        [alone] = fitted.model.predict_rhythms(draft, first=event, **options)
        np.testing.assert_allclose(alone, whole[event], atol=1e-4)


def test_a_long_piece_is_predicted_alike_from_any_starting_point(fitted):
    symbols = np.random.default_rng(0).choice(fitted.symbols[:4], 600)
    line = Line.of_melody(Score.from_notes((at, 1, each) for at, each in enumerate(symbols)))
    whole, rest = (
        fitted.model.predict_symbols(line, order=12, alphabet=fitted.symbols, first=first)
        for first in (0, 300)
    )
    np.testing.assert_allclose(rest, whole[300:], atol=1e-4)


def test_a_change_after_thousands_of_repeats_is_not_ruled_out(name):
    drone = Score.from_notes((at, 1, 72) for at in range(5000))
    fitted = Repertoire(drone).fitted(name)
    changed = replace(fitted.lines[0][:20], symbol=np.array([72] * 19 + [74]))
    found = pitch_surprise(fitted.model, changed, order=12, alphabet=np.array([72, 74]))
    assert 3 < found.bits[-1] < 200


def test_it_learns_its_training_music(fitted):
    low, high = (
        pitch_surprise(fitted.model, fitted.lines[1], order=order, alphabet=fitted.symbols)
        for order in (0, 6)
    )
    assert high.bits.mean() < low.bits.mean() < np.log2(len(fitted.symbols))
    assert 0 < high.entropy.mean() < low.entropy.mean()


def test_a_seed_gives_one_tune_however_high_the_order_that_was_fitted(repertoire, name):
    first, other = (compose(repertoire, Recipe(name, 3, seed=s)).score.notes() for s in (7, 8))
    again = compose(Repertoire(repertoire.scores, max_order=3), Recipe(name, 3, seed=7))
    assert again.score.notes() == first != other


def test_the_explanation_gives_the_probability_that_surprise_measures(repertoire, name):
    tune = compose(repertoire, Recipe(name, bars=2))
    alphabet = tune.sampler.predictor.alphabet(tune.line[:4])
    surprise = pitch_surprise(tune.sampler.fitted.model, tune.line[:4], order=4, alphabet=alphabet)
    [chosen] = (each for each in explain(tune, 3).symbols if each.chosen)
    assert chosen.model_probability == pytest.approx(surprise.probability[-1], abs=1e-4)


def test_one_entry_in_the_registry_adds_a_model(monkeypatch):
    monkeypatch.setitem(MODELS, "new", ModelInfo("new", "musiclib.models.ppm:MelodyPPM", "New."))
    tune = compose(Repertoire(parse_notes("C4 D E F G:2 E:2")), Recipe("new", opening="C4"))
    assert explain(tune, 1).orders
