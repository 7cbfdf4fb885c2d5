import re
from pathlib import Path
from urllib.parse import unquote_plus

import pytest

from musiclib.corpus.builtin import BUILTIN_SETS, builtin_set
from musiclib.errors import MusiclibError
from musiclib.markov.compose import compose
from musiclib.markov.copying import Run, copied_share, separate_runs
from musiclib.markov.explain import explain
from musiclib.markov.lab import ORDERS, order_lab, shipped_lab
from musiclib.markov.recipe import Recipe
from musiclib.markov.repertoire import Repertoire
from musiclib.markov.typed import parse_notes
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
    assert [(each.order, each.heard, each.followed) for each in why.orders] == [
        (3, 0, 0),
        (2, 2, 2),
        (1, 4, 3),
        (0, 15, 4),
    ]
    assert why.orders[1].context == (f"F4{length}", f"G4{length}")
    assert (why.source_order, why.sources) == (2, [("Up", 1), ("Twice", 1)])
    assert why.sounds[0].chosen
    assert bool(why.voters) == (model == "viewpoints")


def test_the_odds_shown_are_the_odds_drawn_with(chorales):
    recipes = (Recipe("plain", 1, bars=4, seed=seed) for seed in range(200))
    firsts = [explain(compose(chorales, each), 0) for each in recipes]
    likeliest = firsts[0].lengths[0]
    drawn = sum(why.name.endswith(f":{likeliest.name}") for why in firsts) / len(firsts)
    assert drawn == pytest.approx(likeliest.drawn_odds, abs=0.1)


def test_longer_runs_take_their_notes_first():
    runs = [Run(0, 6, 0), Run(4, 16, 1), Run(15, 18, 2)]
    assert separate_runs(runs, shortest=3) == [Run(0, 4, 0), Run(4, 16, 1)]
    assert copied_share(runs, 24) == 0.5


def test_the_lab_shows_underfitting_and_parroting_and_matches_what_is_shipped():
    curves = order_lab(builtin_set("nursery"), model="plain", draws=6)
    assert [each.pieces for each in curves] == [3, 20, 100]
    for curve, shipped in zip(curves, shipped_lab("nursery", "plain"), strict=True):
        assert curve.bits == pytest.approx(shipped.bits, abs=0.02), "run training.order_lab"
        assert curve.copied[0] < 0.1 < 0.5 < curve.copied[-1]
    assert ORDERS[0] < curves[-1].best_order < ORDERS[-1]


def test_the_lab_works_on_two_scores_but_not_one():
    scores = builtin_set("nursery")[:2]
    assert [each.pieces for each in order_lab(scores, model="viewpoints", draws=1)] == [1]
    with pytest.raises(MusiclibError, match="two pieces"):
        order_lab(scores[:1])


def test_typed_notes():
    assert parse_notes("c, e g:2 | r:0.5 bb:1/2 B♭3 f##5:.25").notes() == [
        (0, 1, 60),
        (1, 1, 64),
        (2, 2, 67),
        (4.5, 0.5, 70),
        (5, 1, 58),
        (6, 0.25, 79),
    ]


@pytest.mark.parametrize("text", ["", "r r", "H4", "C:0", "C:1/0", "C:-1", "B9", "C44", "<b>"])
def test_typed_nonsense_is_refused(text):
    with pytest.raises(MusiclibError):
        parse_notes(text)


def test_the_lesson_links_name_real_sets():
    lesson = (Path(__file__).parents[2] / "docs" / "lesson.md").read_text("utf-8")
    named = set(map(unquote_plus, re.findall(r"music=([^&)]+)", lesson)))
    assert named
    assert named <= set(BUILTIN_SETS.values())
