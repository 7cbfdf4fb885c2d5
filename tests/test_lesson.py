"""The lesson's addresses mean what they say, and what it tells a student is true."""

import tomllib
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
import pytest

from musiclib import (
    Repertoire,
    Style,
    analyse_vocals,
    builtin_set,
    compose,
    explain,
    melody,
    surprise,
)
from musiclib.corpus.builtin import builtin_piece
from musiclib.files import PACKAGE_DATA
from musiclib.generation.order_lab import ORDERS, shipped_lab
from musiclib.harmony.experiments.suite import shipped_experiments
from musiclib.models.registry import MAX_ORDER
from musiclib.ui.generate.link import GenerateLink
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.lesson import read_exercises
from musiclib.ui.score.link import ScoreLink
from musiclib.ui.state.visitor import Visitor
from musiclib.ui.vocals.link import VocalsLink
from musiclib.vocals.labels import parse_labels

ROOT = Path(__file__).parents[1]
EXERCISES = read_exercises(ROOT / "docs" / "lesson.md")
LINKS = {"generate": GenerateLink, "score": ScoreLink, "harmony": HarmonyLink, "vocals": VocalsLink}
SEEDS = range(1, 6)


def links(title):
    """The settings of each address in the exercise with this title."""
    (exercise,) = (each for each in EXERCISES if each.title.endswith(title))
    found = [Visitor("session").link(LINKS[each.page]) for each in exercise.addresses]
    for link, address in zip(found, exercise.addresses, strict=True):
        link.read(address.query)
    return found


def tunes(link, seeds=SEEDS):
    repertoire = Repertoire(builtin_set(link.music.value)[: link.pieces.value or None])
    return [compose(repertoire, replace(link.recipe(None), seed=seed)) for seed in seeds]


def copied(link):
    return mean(each.copied_share for each in tunes(link))


def explanations(tune):
    return [explain(tune, column) for column in range(len(tune.events))]


def origins(tune):
    return [each.origin for each in explanations(tune)]


each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda each: each.title)


@each_exercise
def test_every_setting_is_one_that_its_page_takes(exercise):
    assert "`/" not in exercise.introduction + exercise.questions
    for link, address in zip(links(exercise.title), exercise.addresses, strict=True):
        parameters = {each.name: each for each in link.parameters()}
        for name, texts in address.query.items():
            assert parameters[name].parse(texts) == parameters[name].value
            assert parameters[name].written() in (texts, [])  # A default is not written.


@each_exercise
def test_an_exercise_changes_one_setting_and_inherits_no_music(exercise):
    first, *others = (each.query for each in exercise.addresses)
    changed = {n for each in others for n in first | each if first.get(n) != each.get(n)}
    assert len(changed) == bool(others)
    if exercise.addresses[0].page in ("generate", "score") and exercise.title != "Assignment":
        assert "music" in first


@pytest.mark.parametrize(
    "exercise",
    [each for each in EXERCISES if each.addresses[1:] and each.addresses[0].page == "generate"],
    ids=lambda each: each.title,
)
def test_compared_tunes_have_one_key_meter_tempo_and_length(exercise):
    compared = [tunes(link, [link.seed.value])[0] for link in links(exercise.title)]
    assert len({(t.score.key, t.score.meter, t.score.tempo_bpm, t.bars) for t in compared}) == 1


def test_a_wheel_has_the_lesson_beside_the_pages():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    places = build["targets"]["wheel"]["force-include"]
    assert Path(places["docs/lesson.md"]) == Path(places["pages"]).parent / "docs" / "lesson.md"


def test_order_8_mostly_copies_and_only_the_last_note_is_forced():
    lowest, *_, highest = links("Hear the order")
    assert copied(lowest) < 0.1 < 0.5 < copied(highest)
    for link in (lowest, highest):
        *drawn, last = origins(tunes(link, [link.seed.value])[0])
        assert (set(drawn), last) == ({"chosen"}, "forced")


def test_the_sum_over_orders_is_close_to_a_notes_probability():
    (link,) = links("Work out one note")
    notes = explanations(tunes(link, [link.seed.value])[0])
    for why in (each for each in notes if each.symbols):
        counted = (each for each in why.orders if each.context_count)
        total = sum(each.continuation_count / each.context_count * each.weight for each in counted)
        length, pitch = (
            next(each.model_probability for each in candidates if each.chosen)
            for candidates in (why.lengths, why.symbols)
        )
        assert total == pytest.approx(length * pitch, abs=0.1)
    assert not all(each.orders[0].continuation_count for each in notes[:-1])
    assert notes[-1].origin == "forced"


def test_the_plain_model_underfits_and_overfits_and_more_music_predicts_better():
    (link,) = links("Find the best order")
    curves = shipped_lab(link.music.value, link.model.value)
    for curve in curves:
        assert 0 < curve.best_order <= 3
        assert curve.copied[-1] > curve.copied[ORDERS.index(curve.best_order)] + 0.3
    assert {each.music.value for each in links("Give it more music")} == {link.music.value}
    assert np.all(np.diff([each.bits for each in curves], axis=0) < 0)


def test_the_copy_limit_holds_and_steers_some_notes():
    _, limited = links("Forbid copying")
    assert max(len(each.longest_run) for each in tunes(limited)) == 5
    assert "steered" in origins(tunes(limited, [limited.seed.value])[0])


def test_viewpoints_copy_far_less_and_do_not_overfit():
    plain, viewpoints = links("Try a better model")
    assert copied(viewpoints) < copied(plain) / 2
    for curve in shipped_lab(viewpoints.music.value, "viewpoints"):
        assert curve.bits[-1] < min(curve.bits) + 0.05


def test_real_jigs_repeat_their_bars_and_a_form_forces_repeats():
    def repeated_share(jig):
        bar_of = jig.bar_starts_quarters().searchsorted(jig.onset_quarters + 0.01)
        bars = [tuple(jig.pitch[bar_of == each]) for each in np.unique(bar_of)]
        return mean(bars.count(each) > 1 for each in bars)

    assert MAX_ORDER == 12
    assert np.median([repeated_share(melody(each)) for each in builtin_set("jigs")]) > 0.5
    free, formed = (tunes(link, [link.seed.value])[0] for link in links("Give it a form"))
    assert not free.phrases
    assert origins(formed).count("forced") > origins(free).count("forced") + 10


def test_a_chorale_surprises_a_listener_that_knows_jigs_more():
    def bits(link):
        piece, style = builtin_piece(link.piece.value.id), Style(builtin_set(link.music.value))
        return surprise(piece, style, model=link.model.value, order=link.order.value).mean_bits

    chorales, jigs = map(bits, links("Surprise a listener"))
    assert jigs > chorales + 0.2


@pytest.mark.parametrize("vectors", ["ours", "shuffled-within"])
def test_the_chord_test_is_passed_with_and_without_the_order_of_beats(vectors):
    assert shipped_experiments(vectors).chords["major"].keys_passed == 12


def test_more_smoothing_never_gives_more_segments_and_the_singer_pauses():
    none, most = links("Smooth a detector")
    levels = list(most.smoothing.labels)
    assert (none.smoothing.value, most.smoothing.value) == (levels[0], levels[-1])
    analysis = analyse_vocals(PACKAGE_DATA / "vocal_example.mp3")
    counts = [len(analysis.timeline(smoothing=each).segments) for each in levels]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > counts[-1]
    sung = parse_labels((PACKAGE_DATA / "vocal_example.txt").read_text("utf-8"), "example")
    assert (1, "instrumental") in [(each.end_s - each.start_s, each.label) for each in sung]
