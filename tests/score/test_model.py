from dataclasses import replace

import numpy as np
import pytest

from musiclib import Key, Score, generate
from musiclib.corpus.builtin import builtin_piece, builtin_set
from musiclib.score.io import cache
from musiclib.score.notes import COLUMN_TYPES, UNSPELLED
from musiclib.score.timeline import KeySignature

SONG = "Robert Schumann: Aus meinen Tränen sprießen"


def test_every_column_follows_its_note():
    score = Score([1, 0], [1, 1], [61, 67], [0, 0], velocity=[9, 99], spelling=[-5, 1], sung=[1, 0])
    assert (score.velocity.tolist(), score.sung.tolist()) == ([99, 9], [False, True])
    assert score.select(score.sung).spelling.tolist() == [-5]
    assert replace(score, pitch=np.array([79, 62])).spelling.tolist() == [1, UNSPELLED]


def test_a_pack_keeps_everything():
    score = builtin_piece(SONG)
    assert score.sung.any()
    cache.store(entry := cache.entry_for("test"), [score, score.in_c()])
    assert cache.load(entry)[0].fingerprint == score.fingerprint


@pytest.mark.parametrize("name", COLUMN_TYPES)
def test_the_fingerprint_follows_each_column(name):
    score = builtin_piece(SONG)
    assert replace(score, **{name: getattr(score, name) + 1}).fingerprint != score.fingerprint


def test_the_fingerprint_follows_all_but_the_title():
    score = Score.from_notes([(0, 1, 60)], key="C")
    others = [
        score.at_tempo(60),
        Score.from_notes([(0, 1, 60)], key="C", meter="3/4"),
        replace(score, known_key=Key(1)),
        replace(score, key_signatures=(KeySignature(0, 2),)),
    ]
    assert len({each.fingerprint for each in (score, *others)}) == 5
    assert replace(score, title="Other").at_tempo(100).fingerprint == score.fingerprint


def test_a_score_is_short_in_print_and_plays_in_a_notebook():
    assert len(repr(builtin_set("jigs"))) < 10_000
    html = Score.from_notes([(0, 1, 60)], title="<script>")._repr_html_()
    assert "data:image/svg+xml" in html
    assert "data:audio/mpeg" in html
    assert "<script>" not in html


@pytest.mark.parametrize(("bars", "is_cut"), [(32, False), (40, True)])
def test_a_notebook_shows_a_usual_tune_to_its_last_note(bars, is_cut):
    tune = generate(builtin_set("jigs")[:10], bars=bars, seed=5)
    assert ("The opening only" in tune._repr_html_()) == is_cut


def test_a_built_in_set_is_the_same_from_a_full_empty_or_damaged_cache(tmp_path, monkeypatch):
    def read():
        return [(each.title, each.fingerprint) for each in builtin_set.__wrapped__("famous")]

    monkeypatch.setenv("MUSICLIB_CACHE", str(tmp_path))
    fresh = read()
    [entry] = tmp_path.glob("scores/*")
    assert len(cache.load(entry)) == len(fresh)
    assert read() == fresh
    entry.write_bytes(entry.read_bytes()[:-9])
    assert read() == fresh
