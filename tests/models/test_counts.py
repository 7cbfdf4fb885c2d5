from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib.models.backoff import blend
from musiclib.models.counts import Contexts, hash_factors
from musiclib.models.ppm import SequenceCounts
from musiclib.models.short_term import RECENT_NOTES, recent_continuations

tunes = st.lists(st.integers(0, 3), min_size=1, max_size=25)


def counts_by_hand(pieces, so_far, order):
    counts = Counter()
    wanted = ["start", *so_far]
    for piece in (["start", *each] for each in pieces):
        for at in range(1, len(piece)):
            for k in range(min(order, at, len(wanted)) + 1):
                counts[k, piece[at]] += piece[at - k : at] == wanted[len(wanted) - k :]
    return +counts


def after(counts, so_far, order):
    return counts.continuations(np.array([*so_far, 0]), order, first=len(so_far))


def as_counter(counts):
    entries = zip(counts.context, counts.symbol, counts.count, strict=True)
    return Counter({(order, symbol): count for order, symbol, count in entries})


@given(st.lists(tunes, min_size=1, max_size=4), tunes, st.integers(0, 12), st.integers(0, 25))
def test_counts_match_a_search_by_hand(pieces, tune, order, known):
    model = SequenceCounts([np.array(each) for each in pieces], 12)
    found = after(model, tune[:known], order)
    assert as_counter(found) == counts_by_hand(pieces, tune[:known], order)


def test_no_context_crosses_the_end_of_a_piece():
    model = SequenceCounts([np.array([1, 2]), np.array([3, 4])], 2)
    assert set(after(model, [1, 2], 2).context) == {0}


def test_the_blend_is_ppm_with_escape_method_c():
    # In "abracadabra", "ra" is followed by c; "a" by b twice, c and d; and 5 of 11 letters differ.
    model = SequenceCounts([np.array(list(b"abracadabra"))], 2)
    counts = after(model, b"ra", 2)
    probability = blend(counts, 1).mass[counts.symbol == ord("c")].sum()
    assert probability == pytest.approx(1 / 2 + 1 / 2 * (1 / 7 + 3 / 7 * 1 / 16))


@given(st.lists(tunes, min_size=1, max_size=3), tunes, st.integers(0, 6), st.floats(0.1, 10))
def test_probabilities_add_up_to_one(pieces, tune, order, escape):
    counts = SequenceCounts([np.array(each) for each in pieces], 6).continuations(
        np.array(tune), order
    )
    blended = blend(counts, escape)
    given_out = np.bincount(counts.context % len(tune), blended.mass, len(tune))
    assert given_out + blended.escape_mass[0] == pytest.approx(1, rel=1e-5)
    assert blended.weight.sum(axis=0)[0] == pytest.approx(given_out, rel=1e-5)


def recent_by_note(tune, order, first):
    latest = np.array([[-1, *tune[:-1]]]).view(np.uint64)
    given = hash_factors(1, seed=50)[None]
    contexts = Contexts.of(latest, np.arange(len(tune)), np.array([order]), given=given)
    counts = recent_continuations(contexts, np.array([tune]), first)
    found = [Counter() for _ in tune[first:]]
    for context, symbol, count in zip(counts.context, counts.symbol, counts.count, strict=True):
        found[context % len(found)][context // len(found), symbol] += count
    return found


@given(tunes, st.integers(0, 12), st.integers(0, 24))
def test_the_short_term_memory_counts_only_the_tune_so_far(tune, order, first):
    first = min(first, len(tune) - 1)
    expected = [counts_by_hand([tune[:at]], tune[:at], order) for at in range(first, len(tune))]
    assert recent_by_note(tune, order, first) == expected


def test_the_short_term_memory_forgets():
    tune = [1] + [0] * (RECENT_NOTES + 1)
    before, after = {(0, 0): RECENT_NOTES - 1, (0, 1): 1}, {(0, 0): RECENT_NOTES}
    assert recent_by_note(tune, 0, RECENT_NOTES) == [before, after]
    assert recent_by_note(tune, 0, RECENT_NOTES + 1) == [after]
