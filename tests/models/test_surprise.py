from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musiclib.corpus.builtin import builtin_piece, builtin_set
from musiclib.errors import MusiclibError
from musiclib.models.attribution import rank_styles
from musiclib.models.registry import MELODY_MODELS, MEMORIES
from musiclib.models.style import Style
from musiclib.models.surprise import surprise
from musiclib.score.melody import top_line
from musiclib.score.model import KeySignature, Score

STYLE = Style(builtin_set("nursery")[:30])
EVENT = st.tuples(st.sampled_from([0, 0, 0, 1, 9]), st.sampled_from([0.5, 1, 0.37, 30]))


def tune(pitches, rhythm=None):
    """``rhythm`` has each note's rest before and length."""
    notes, time = [], 0
    for pitch, (rest, length) in zip(pitches, rhythm or [(0, 1)] * len(pitches), strict=False):
        notes.append((time + rest, length, pitch))
        time += rest + length
    return Score.from_notes(notes)


def assert_same_opening(one, other, notes):
    np.testing.assert_allclose(one.bits[:notes], other.bits[:notes], atol=1e-3)
    np.testing.assert_allclose(one.entropy[:notes], other.entropy[:notes], atol=1e-3)
    np.testing.assert_allclose(one.rhythm_bits[:notes], other.rhythm_bits[:notes], atol=1e-3)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(55, 75) | st.integers(0, 127), min_size=2, max_size=12),
    st.lists(EVENT, min_size=12, max_size=12),
    st.sampled_from(MELODY_MODELS),
    st.sampled_from(MEMORIES),
)
def test_no_figure_depends_on_a_later_note(pitches, rhythm, model, memory):
    half = len(pitches) // 2
    whole, opening = (
        surprise(tune(each, rhythm), STYLE, model=model, memory=memory)
        for each in (pitches, pitches[:half])
    )
    assert_same_opening(whole, opening, half)
    np.testing.assert_allclose(whole.distributions.sum(axis=1), 1)
    assert np.isfinite([whole.bits, whole.entropy, whole.rhythm_bits]).all()


def test_nor_does_it_on_a_later_signature_or_on_the_key_that_an_excerpt_remembers():
    pitches = np.tile(builtin_set("reels")[0].pitch[:110], 2)
    whole = replace(
        tune([*pitches, *(pitches - 18)]),
        key_signatures=(KeySignature(0, 2), KeySignature(220, -4)),
        signature_sharps=-4,
    )
    opening = replace(tune(pitches[:200]), key_signatures=(KeySignature(0, 2),))
    found = surprise(whole, STYLE)
    assert_same_opening(found, surprise(opening, STYLE), 200)
    assert_same_opening(found, surprise(whole.first_bars(3), STYLE), 12)


def test_nor_in_the_top_line_of_a_piece_with_chords():
    rag = builtin_piece("Joplin: Maple Leaf Rag")
    longer, shorter = (surprise(top_line(rag.first_bars(bars)), STYLE) for bars in (8, 4))
    assert_same_opening(longer, shorter, len(shorter.bits) - 1)


@pytest.mark.parametrize("model", MELODY_MODELS)
def test_a_wrong_note_stands_out_and_the_right_one_was_expected(model):
    twinkle = [60, 60, 67, 67, 69, 69, 67, 67, 65, 65, 64, 64, 62, 62, 60, 60] * 2
    twinkle[26] = 70
    found = surprise(tune(twinkle), STYLE, model=model)
    assert found.most_surprising(1) == [26]
    assert found.expected(26)[0][0] == 64
    assert (found.name(26), found.place(26)) == ("Bb4", "bar 7, beat 3")


def test_an_odd_length_is_a_surprise_of_rhythm():
    pitches, rhythm = [60, 62, 64, 65, 67, 65, 64, 62] * 2, [(0, 1)] * 16
    rhythm[12] = 0, 1.25
    assert surprise(tune(pitches, rhythm), STYLE).most_surprising(1, rhythm=True) == [12]


@pytest.mark.parametrize("model", ["viewpoints", "plain"])
def test_each_memory_knows_only_its_own_music(model):
    odd = tune([60, 66, 61, 71, 63, 68, 58] * 5)
    long, short = (surprise(odd, STYLE, model=model, memory=m, key="C") for m in ("long", "short"))
    assert short.bits[-8:].mean() < short.bits[:8].mean() - 2
    assert long.bits[-8:].mean() > short.bits[-8:].mean() + 3
    song = STYLE.scores[0]
    long, short = (surprise(song, STYLE, model=model, memory=m) for m in ("long", "short"))
    assert long.mean_bits < short.mean_bits - 0.3


def test_transposing_changes_only_the_first_note_and_naming_the_key_matters():
    song = builtin_set("nursery")[40]
    here, there = (surprise(each, STYLE) for each in (song, song.transposed(-15)))
    np.testing.assert_allclose(here.bits[1:], there.bits[1:], atol=0.01)
    right, wrong = (surprise(song, STYLE, key=s.key) for s in (song, song.transposed(1)))
    assert right.mean_bits < wrong.mean_bits - 0.1


def test_styles_are_ranked_from_the_piece_s_own():
    names = ("jigs", "nursery", "chinese")
    styles = {name: Style(builtin_set(name)[:20]) for name in names}
    assert [rank_styles(builtin_set(n)[-1], styles)[0].name for n in names] == list(names)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "chords"}, "model must be"),
        ({"memory": "none"}, "memory must be"),
        ({"order": 13}, "0 to 12"),
        ({"key": "H"}, "not a key"),
        ({"part": 3}, "no such part"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(MusiclibError, match=cause):
        surprise(tune([60, 62]), STYLE, **options)
