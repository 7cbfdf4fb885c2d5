from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib.markov.counts import (
    RECENT_NOTES,
    blend,
    contexts,
    odds_of,
    recent_followers,
    scramble,
)
from musiclib.markov.plain import PlainModel

tunes = st.lists(st.integers(0, 3), min_size=1, max_size=25)


def followers_by_hand(pieces, so_far, order):
    counts = Counter()
    wanted = ["start", *so_far]
    for piece in (["start", *each] for each in pieces):
        for at in range(1, len(piece)):
            for k in range(min(order, at, len(wanted)) + 1):
                counts[k, piece[at]] += piece[at - k : at] == wanted[len(wanted) - k :]
    return +counts


def as_counter(followers):
    entries = zip(followers.context, followers.symbol, followers.count, strict=True)
    return Counter({(order, symbol): count for order, symbol, count in entries})


@given(st.lists(tunes, min_size=1, max_size=4), tunes, st.integers(0, 12), st.integers(0, 25))
def test_counts_match_a_search_by_hand(pieces, tune, order, heard):
    model = PlainModel([np.array(each) for each in pieces], 12)
    found = model.next_followers(np.array(tune[:heard], int), order)
    assert as_counter(found) == followers_by_hand(pieces, tune[:heard], order)


def test_no_context_crosses_the_end_of_a_piece():
    model = PlainModel([np.array([1, 2]), np.array([3, 4])], 2)
    assert set(model.next_followers(np.array([1, 2]), 2).context) == {0}


def test_the_blend_is_ppm_with_escape_method_c():
    # In "abracadabra", "ra" is followed by c; "a" by b twice, c and d; and 5 of 11 letters differ.
    model = PlainModel([np.array(list(b"abracadabra"))], 2)
    followers = model.next_followers(np.array(list(b"ra")), 2)
    odds = odds_of(followers, blend(followers, 1), np.array([ord("c")]))
    assert odds == pytest.approx(1 / 2 + 1 / 2 * (1 / 7 + 3 / 7 * 1 / 16))


@given(st.lists(tunes, min_size=1, max_size=3), tunes, st.integers(0, 6), st.floats(0.1, 10))
def test_odds_add_up_to_one(pieces, tune, order, escape):
    followers = PlainModel([np.array(each) for each in pieces], 6).followers(
        [np.array(tune)], order
    )
    blended = blend(followers, escape)
    given_out = np.bincount(followers.context % len(tune), blended.odds, len(tune))
    assert given_out + blended.unheard[0] == pytest.approx(1)
    assert blended.share.sum(axis=0)[0] == pytest.approx(given_out)


def last_recent_followers(tune, order):
    latest = scramble([-1, *tune[:-1]])[None]
    heard = contexts(latest, np.arange(len(tune)), order, given=scramble(0))
    return as_counter(recent_followers(heard, np.array([tune]), len(tune) - 1))


@given(tunes, st.integers(0, 12))
def test_the_short_term_memory_counts_only_the_tune_so_far(tune, order):
    assert last_recent_followers(tune, order) == followers_by_hand([tune[:-1]], tune[:-1], order)


def test_the_short_term_memory_forgets():
    assert last_recent_followers([1] + [0] * (RECENT_NOTES + 1), 0) == {(0, 0): RECENT_NOTES}
