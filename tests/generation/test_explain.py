from collections import Counter

import numpy as np
import pytest

from musiclib.errors import MusiclibError
from musiclib.generation.compose import compose
from musiclib.generation.explain import explain
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling.draft import Draft
from musiclib.generation.typed import parse_notes
from musiclib.score.model import Score
from musiclib.score.theory import Key


def titled(title, notes):
    return Score.from_notes(parse_notes(notes).notes(), title=title, key=Key())


@pytest.mark.parametrize(("model", "length"), [("plain", ":1"), ("viewpoints", "")])
def test_the_counts_and_sources_are_those_of_the_training_music(model, length):
    pieces = [titled("Up", "E4 F G A B C"), titled("Twice", "G4 F G A G A"), titled("No", "A4 B C")]
    recipe = Recipe(model, 3, bars=2, key=Key(), temperature=0, opening=parse_notes("B4 F4 G"))
    why = explain(compose(Repertoire(pieces), recipe), 3)
    assert why.name == "A4:1"
    assert [(each.order, each.context_count, each.continuation_count) for each in why.orders] == [
        (3, 0, 0),
        (2, 2, 2),
        (1, 4, 3),
        (0, 15, 4),
    ]
    assert why.orders[1].context == (f"F4{length}", f"G4{length}")
    assert (why.source_order, why.sources) == (2, [("Up", 1), ("Twice", 1)])
    assert why.symbols[0].chosen
    assert bool(why.contributions) == (model == "viewpoints")


def test_the_probabilities_shown_are_those_drawn_with(chorales):
    recipes = (Recipe("plain", 1, bars=4, seed=seed) for seed in range(200))
    firsts = [explain(compose(chorales, each), 0) for each in recipes]
    likeliest = firsts[0].lengths[0]
    drawn = sum(why.name.endswith(f":{likeliest.name}") for why in firsts) / len(firsts)
    assert drawn == pytest.approx(likeliest.drawn_probability, abs=0.1)


def test_the_guides_length_is_drawn_as_often_as_is_shown(chorales):
    tune, random = compose(chorales, Recipe(temperature=3)), np.random.default_rng(0)
    sampler = tune.sampler
    drafts = (Draft.of(tune.events.between(0, onset)) for onset in tune.events.onset[1:])
    draft = min(drafts, key=lambda each: max(sampler.rhythm_probabilities(each).values()))
    drawn = Counter(sampler.draw_rhythm(draft, random) for _ in range(600))
    for code, probability in sampler.rhythm_probabilities(draft).items():
        assert drawn[code] / 600 == pytest.approx(probability, abs=0.05)


@pytest.mark.parametrize("column", [-1, 0, 10_000])
def test_a_column_that_the_model_did_not_choose_is_refused(chorales, column):
    with pytest.raises(MusiclibError, match="chose columns 2 to"):
        explain(compose(chorales, Recipe("plain", opening="C4 D")), column)


def origins(tune):
    return [explain(tune, column).origin for column in range(len(tune.events))]


def test_the_plain_model_chooses_all_but_the_ending_until_copying_is_limited(chorales):
    free = origins(compose(chorales, Recipe("plain", 8)))
    assert (set(free[:-1]), free[-1]) == ({"chosen"}, "forced")
    assert "steered" in origins(compose(chorales, Recipe("plain", 8, max_copy=5)))


def test_a_note_is_called_forced_only_if_it_was_certain(chorales):
    tune = compose(chorales, Recipe(form="AABA", bars=8))
    whys = [explain(tune, column) for column in range(len(tune.events))]
    assert {why.origin for why in whys} == {"chosen", "steered", "forced"}
    for why in whys[:-1]:  # The last note may take another octave.
        [drawn] = (each for each in why.symbols or why.lengths if each.chosen)
        assert why.origin != "forced" or drawn.drawn_probability > 0.99
