from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musiclib.corpus.builtin import BUILTIN_PIECES, builtin_piece, builtin_set
from musiclib.errors import MusiclibError
from musiclib.generation.compose import compose, generate
from musiclib.generation.explain import explain
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling import search
from musiclib.generation.typed import parse_notes
from musiclib.models.registry import MELODY_MODELS, MODELS
from musiclib.score.image.song import song_image
from musiclib.score.io.read import read_score
from musiclib.score.melody import melody
from musiclib.score.model import Score
from musiclib.score.theory import ALL_KEYS, Key, Meter

METERS = [
    "4/4",
    "3/4",
    "2/2",
    "6/8",
    "12/8",
    "5/4",
    "7/8",
    "3/8",
    "1/4",
    "9/16",
    "6/1",
    "3/64",
    "99/64",
]
LENGTHS = [1, 1, 0.5, 0.5, 0.25, 1.5, 2, 3, 0.75, 1 / 3, 2 / 3, 1 / 5, 1 / 7, 0.001, 0.37, 30]

meters = st.sampled_from(METERS).map(Meter.parse)


@st.composite
def pieces(draw, lengths=LENGTHS):
    """Anything from one note to a tangle of overlapping ones, at any pitch."""
    low = draw(st.sampled_from([0, 36, 60, 60, 103]))
    note = st.tuples(st.sampled_from([0, *lengths]), st.sampled_from(lengths), st.integers(0, 24))
    gaps, durations, steps = zip(*draw(st.lists(note, min_size=1, max_size=14)), strict=True)
    return Score.from_notes(
        zip(np.cumsum(gaps), durations, np.add(steps, low), strict=True),
        meter=draw(meters),
        pickup_quarters=draw(st.sampled_from([0, 0, 0.125])),
    )


def recipes(models, **fixed):
    choices = {
        "model": st.sampled_from(models),
        "order": st.integers(0, 12),
        "bars": st.integers(3, 9),
        "form": st.sampled_from(["learned", "learned", "none", "AA'B", "ABA"]),
        "meter": meters,
        "key": st.none() | st.sampled_from(ALL_KEYS),
        "seed": st.integers(0, 99),
        "temperature": st.sampled_from([0, 0.5, 1, 5]),
    }
    return st.builds(Recipe, **choices | fixed)


@settings(max_examples=100)
@given(st.lists(pieces(), min_size=1, max_size=3), recipes(MELODY_MODELS))
def test_any_music_gives_whole_bars_that_end_on_the_tonic(scores, recipe):
    tune = compose(Repertoire(scores), recipe)
    score = tune.score
    assert score.length_quarters == pytest.approx(recipe.bars * recipe.meter.bar_quarters)
    assert score.meter == recipe.meter
    assert score.key in ([recipe.key] if recipe.key else [Key(0, "major"), Key(0, "minor")])
    assert score.pitch[-1] % 12 == score.key.tonic or len(scores) > 2
    assert 0 <= score.pitch.min() <= score.pitch.max() <= 127
    assert np.all(score.onset_quarters[1:] >= score.end_quarters[:-1] - 1e-6)
    assert song_image(score).pixels.shape[1] == len(tune.line)
    for column in (0, len(tune.line) // 2, len(tune.line) - 1):
        assert any(each.chosen and each.drawn_probability for each in explain(tune, column).lengths)


@settings(max_examples=60)
@given(pieces(), recipes(MELODY_MODELS, opening=pieces(LENGTHS[:-1]), bars=st.none()))
def test_any_opening_is_kept_and_finished(training, recipe):
    opening, score = melody(recipe.opening), compose(Repertoire([training]), recipe).score
    assert score.notes()[: len(opening)] == opening.notes()
    assert score.onset_quarters[len(opening)] >= opening.length_quarters - 1e-6
    bars = score.length_quarters / score.meter.bar_quarters
    assert bars == pytest.approx(round(bars))
    assert score.pitch[-1] % 12 == (recipe.key or score.key).tonic
    assert 0 <= score.pitch.min() <= score.pitch.max() <= 127


@pytest.mark.parametrize("title", BUILTIN_PIECES)
@pytest.mark.parametrize("model", MODELS)
def test_one_real_piece_is_enough_and_is_not_copied(title, model, longest_shared_run):
    piece = builtin_piece(title)
    score = generate([piece], model=model, order=12, bars=4, meter="3/4", max_copy=5)
    assert score.length_quarters == pytest.approx(12)
    assert longest_shared_run(score.only_part(0).pitch, [melody(piece).pitch]) <= 5


@pytest.mark.parametrize("model", MELODY_MODELS)
@pytest.mark.parametrize("limit", [2, 3, 4, 8, 15])
def test_the_copy_limit_holds_in_any_transposition(chorales, model, limit, longest_shared_run):
    recipe = Recipe(model, 12, key=Key.parse("Eb major"), max_copy=limit, temperature=0.5)
    tune = compose(chorales, recipe)
    found = longest_shared_run(tune.score.pitch, [each.pitch for each in chorales.melodies])
    assert len(tune.longest_run) == found <= limit


def test_the_copy_limit_spares_the_opening_but_not_what_follows(chorales, longest_shared_run):
    opening = chorales.melodies[0].first_bars(3)
    score = compose(chorales, Recipe("plain", 12, max_copy=4, opening=opening)).score
    voices = [each.pitch for each in chorales.melodies]
    assert longest_shared_run(score.pitch, voices, given=len(opening)) <= 4 < len(opening)


def test_an_impossible_copy_limit_is_refused():
    leaps = [60 + each for leap in range(14) for each in (0, leap)]
    every_interval = Score.from_notes((at, 1, pitch) for at, pitch in enumerate(leaps))
    with pytest.raises(MusiclibError, match="copy limit of 1"):
        generate([every_interval], max_copy=1)


@pytest.mark.parametrize("settings", [{"model": "chords"}, {"texture": "chorale"}])
def test_four_parts_set_the_very_tune_that_would_be_written_alone(chorales, settings):
    alone = compose(chorales, Recipe(opening="C4 E G:2"))
    tune = compose(chorales, Recipe(opening="C4 E G:2", **settings))
    assert tune.score.part_names == ("Soprano", "Alto", "Tenor", "Bass")
    assert tune.score.only_part(0).notes() == alone.score.notes()
    columns = song_image(tune.score, polyphonic=True).pixels.shape[1]
    assert {tune.melody_column(each) for each in range(columns)} == set(range(len(alone.events)))


@pytest.mark.parametrize("model", MODELS)
def test_the_settings_decide_the_tune(chorales, model):
    first, other = (compose(chorales, Recipe(model, seed=seed)).score.notes() for seed in (7, 8))
    assert generate(chorales.scores, model=model, seed=7).notes() == first != other


@pytest.mark.parametrize("model", MELODY_MODELS)
def test_a_higher_order_copies_more(model):
    repertoire = Repertoire(builtin_set("jigs")[:3])

    def copied(order):
        tunes = (compose(repertoire, Recipe(model, order, seed=seed)) for seed in range(4))
        return sum(len(each.longest_run) for each in tunes)

    assert copied(8) > 1.5 * copied(0)


def test_temperature_widens_the_choice(chorales):
    def mean_leap(temperature):
        tune = compose(chorales, Recipe("plain", 1, bars=32, temperature=temperature))
        return np.abs(np.diff(tune.score.pitch)).mean()

    assert mean_leap(0.3) < mean_leap(1) < mean_leap(4)


def test_major_songs_can_teach_a_minor_tune():
    score = generate(builtin_set("nursery"), key="D minor", bars=16)
    classes = np.bincount(score.pitch % 12, minlength=12)
    assert classes[5] > classes[6] == 0
    assert classes[[2, 5, 9]].sum() > 0.45 * len(score)


@pytest.mark.parametrize(
    ("notes", "key"),
    [
        ("E E F G G F E D", "C major"),
        ("G4 E E:2 F D D:2", "C major"),
        ("D4 F# A:2", "D major"),
        ("C4 Eb G F", "C minor"),
        ("A4 B C D E:2", "A minor"),
        ("F4 A C Bb A G", "F major"),
    ],
)
def test_an_opening_need_not_stop_on_its_tonic(chorales, notes, key):
    assert str(compose(chorales, Recipe("plain", opening=parse_notes(notes))).score.key) == key


@pytest.mark.parametrize("opening", ["C4 E G r", parse_notes("C4 E G r")])
def test_a_typed_opening_keeps_its_final_rest(chorales, opening):
    tune = compose(chorales, Recipe(opening=opening))
    assert tune.score.notes()[:3] == [(0, 1, 60), (1, 1, 64), (2, 1, 67)]
    assert tune.score.onset_quarters[3] == tune.opening_quarters == tune.given_columns == 4
    assert song_image(tune.score).pixels.shape[1] == len(tune.line)


def test_only_an_opening_that_states_a_meter_sets_it():
    jigs = builtin_set("jigs")[:5]
    assert generate(jigs, opening="D4 F# A").meter == Meter(6, 8)
    assert generate(jigs, opening=parse_notes("D4 F# A", meter="3/4")).meter == Meter(3, 4)
    assert generate(jigs, opening=Score.from_notes([(0, 1, 62)])).meter == Meter(4, 4)


@pytest.mark.parametrize("model", MELODY_MODELS)
def test_an_introduction_and_an_interlude_are_not_learned_as_rests(model):
    song = parse_notes("r:32 C4 D E F G:2 E:2 r:64 F E D B C:4")
    fitted = Repertoire(song).fitted(model)
    assert len(fitted.lines[0]) == len(song)
    assert fitted.lines[0].bar.tolist() == [0, 0, 0, 0, 1, 1, 2, 2, 2, 2, 3]


def test_a_repertoire_refuses_an_order_that_it_did_not_count():
    with pytest.raises(MusiclibError, match="up to order 1"):
        compose(Repertoire(builtin_set("jigs")[:2], max_order=1), Recipe(order=8))


def test_a_lone_score_or_path_is_enough(tmp_path):
    path = tmp_path / "tune.abc"
    path.write_text("X:1\nL:1/4\nK:C\nCDEF|G2E2|FEDB,|C4|")
    tunes = [generate(each).notes() for each in (path, str(path), [path], read_score(path))]
    assert tunes == tunes[:1] * 4


def test_a_hopeless_search_stops_after_bounded_work(monkeypatch):
    drawn = []
    draw = search._draw
    monkeypatch.setattr(search, "_draw", lambda *each: drawn.append(1) or draw(*each))
    steps = range(-12, 13)
    walks = (np.cumsum([72, first, second]) for first in steps for second in steps)
    every_pair = [Score.from_notes(zip(range(3), [1] * 3, w, strict=True), key="C") for w in walks]
    with pytest.raises(MusiclibError, match="copy limit of 2"):
        compose(Repertoire(every_pair), Recipe("plain", 12, 64, max_copy=2))
    assert len(drawn) < 2500


@pytest.mark.parametrize("model", MODELS)
def test_a_job_stopped_at_any_point_leaves_its_repertoire_sound(model):
    scores, recipe = builtin_set("chorales")[:3], Recipe(model, bars=2, key="A minor", max_copy=9)
    fractions = []
    expected = compose(Repertoire(scores), recipe, progress=fractions.append).score.notes()
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    for calls in np.geomspace(1, len(fractions) - 1, 8).astype(int):
        repertoire, allowance = Repertoire(scores), [0] * calls
        with pytest.raises(IndexError):
            compose(repertoire, recipe, progress=lambda _, left=allowance: left.pop())
        assert compose(repertoire, recipe).score.notes() == expected


def test_a_waiting_job_holds_up_no_other_thread():
    repertoire, recipe = Repertoire(builtin_set("jigs")[:3]), Recipe(bars=2)
    others = []

    def meanwhile(_):
        if not others:
            others.append(pool.submit(compose, repertoire, recipe).result(timeout=60))

    with ThreadPoolExecutor(1) as pool:
        tune = compose(repertoire, recipe, progress=meanwhile)
    assert tune.score.notes() == others[0].score.notes()


def test_a_very_long_bar_is_filled():
    assert (
        generate(builtin_set("reels")[:2], model="plain", meter="40/1", bars=1).length_quarters
        == 160
    )


def test_triplets_survive():
    triplets = parse_notes("C4:1/3 D:1/3 E:1/3 F G:1/3 F:1/3 E:1/3 D C:4")
    assert np.isclose(generate([triplets], model="plain").duration_quarters, 1 / 3).sum() >= 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 13}, "0 to 12"),
        ({"order": -1}, "0 to 12"),
        ({"bars": 0}, "1 to 1000"),
        ({"seed": -1}, "seed"),
        ({"temperature": float("nan")}, "temperature"),
        ({"max_copy": 0}, "at least 1"),
        ({"model": "magic"}, "model"),
        ({"form": "A1"}, "not a form"),
        ({"form": "AABA", "bars": 3}, "at least as many bars"),
        ({"texture": "fugue"}, "texture"),
        ({"meter": "4/5"}, "not a meter"),
        ({"tempo_bpm": 0}, "tempo"),
        ({"opening": parse_notes("C:4 D:4"), "bars": 2}, "more bars"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(MusiclibError, match=cause):
        generate(builtin_set("nursery")[:2], **options)


def test_no_music_is_refused():
    with pytest.raises(MusiclibError, match="no music"):
        generate([Score.from_notes([])])
