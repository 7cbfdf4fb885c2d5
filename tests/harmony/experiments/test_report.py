import json

import pytest

from musiclib import MusiclibError, Score
from musiclib.harmony.experiments.chords import chord_distances
from musiclib.harmony.experiments.keys import key_distances
from musiclib.harmony.experiments.replace import replace_slices
from musiclib.harmony.experiments.report import harmony_report
from musiclib.harmony.key_path import key_path
from musiclib.harmony.storage import load_embedding

ours = load_embedding("ours")


def test_a_report_on_too_few_chords_says_what_it_cannot_test(small):
    report = harmony_report(small, piece=Score.from_notes([(0, 1, 60)]))
    results = json.loads(json.dumps(report.as_dict(), allow_nan=False))["results"]
    assert results["Yours"]["Chords: major keys that pass, of 12"] == 0
    assert results["Yours"]["Angle of I→V, keys a fifth apart"] is None
    assert "In 12 keys one of the chords has no vector" in report.findings[0]
    assert "nan" not in str(report)
    with pytest.raises(MusiclibError, match="no vector for F#"):
        small.neighbours("F#")


def test_every_result_has_a_short_repr(cadences):
    results = [ours, harmony_report(), key_path(ours, cadences[0]), replace_slices(cadences[0])]
    results += [chord_distances(ours), key_distances(ours), ours.neighbours("C")[0]]
    assert max(len(repr(each)) for each in results) < 80
