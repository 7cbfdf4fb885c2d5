import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.errors import MusiclibError
from musiclib.generation.order_lab import ORDERS, order_lab, shipped_lab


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


def test_the_lab_reports_its_progress_and_can_be_stopped():
    scores, fractions = builtin_set("nursery")[:5], []
    order_lab(scores, draws=1, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert len(fractions) > 10 * len(set(fractions)) > 100  # it also reports within each tune
    assert fractions[-1] == 1
    with pytest.raises(ZeroDivisionError):
        order_lab(scores, progress=lambda done: 1 / (done < 0.2))
