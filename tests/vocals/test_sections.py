import csv
import io
import json
from itertools import accumulate, pairwise

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from musiclib import Segment, Timeline, analyse_vocals, write_labels
from musiclib.cli import main
from musiclib.vocals.detect import Analysis, Calibration
from musiclib.vocals.sections import find_sections


def roles(sung, duration_s):
    return [(each.start_s, each.role) for each in find_sections(sung, duration_s)]


def test_breaths_and_a_lone_shout_make_no_section():
    sung = [(2, 2.5), (15, 20), (21, 30), (33, 60), (80, 100)]
    expected = [(0, "intro"), (15, "vocal"), (60, "break"), (80, "vocal"), (100, "outro")]
    assert roles(sung, 120) == expected
    assert roles([(0.3, 119.5)], 120) == [(0, "vocal")]
    assert roles([(50, 50.5)], 120) == [(0, "instrumental")]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=120))
def test_at_most_a_dozen_sections_cover_any_recording(tenths):
    edges = [each / 10 for each in accumulate(tenths)]
    sections = find_sections(list(pairwise(edges))[::2], edges[-1])
    assert len(sections) <= 12
    assert (sections[0].start_s, sections[-1].end_s) == (0, edges[-1])
    assert all(a.end_s == b.start_s and a.role != b.role for a, b in pairwise(sections))


def test_the_intro_and_the_longest_break_are_told_apart():
    edges, labels = [0, 30, 60, 70, 100], ["instrumental", "vocal"] * 2
    timeline = Timeline(100, tuple(map(Segment, edges, edges[1:], labels)))
    assert "longest break 1:00 to 1:10" in str(timeline)
    assert timeline.as_dict()["longest_break_s"] == 30
    assert timeline.as_dict()["sections"][2] == {"start_s": 60, "end_s": 70, "role": "break"}


def test_sections_are_written_as_labels_and_as_a_cue_sheet(tmp_path):
    timeline = Timeline(100, (Segment(0, 61.2, "instrumental"), Segment(61.2, 100, "vocal")))
    write_labels(timeline, tmp_path / "a.txt", sections=True)
    assert (tmp_path / "a.txt").read_text() == "0.000\t61.200\tintro\n61.200\t100.000\tvocal\n"
    write_labels(timeline, tmp_path / "a.cue", recording=tmp_path / 'my "song"\n.mp3')
    lines = [line.strip() for line in (tmp_path / "a.cue").read_text().splitlines()]
    assert lines[0] == "FILE \"my 'song' .mp3\" MP3"
    assert lines[4:] == ["TRACK 02 AUDIO", 'TITLE "Vocal 1"', "INDEX 01 01:01:15"]


@pytest.mark.parametrize(
    ("sung_share", "logit", "is_sure"), [(0.8, 6, 1), (0.1, 6, 1), (0.8, 0.3, 0)]
)
def test_a_verdict_is_as_sure_as_the_steps_that_decide_it(sung_share, logit, is_sure):
    logits = np.where(np.arange(1000) < 1000 * sung_share, logit, -6.0)
    analysis = Analysis(100, logits, np.ones(1000), np.zeros((100, 2)), Calibration(1, 0, 1))
    assert (analysis.confidence(analysis.timeline()) > 0.9) == is_sure


def test_a_verdict_near_the_threshold_is_doubtful():
    logits = np.where(np.arange(1000) < 410, 6.0, -6.0)
    analysis = Analysis(100, logits, np.ones(1000), np.zeros((100, 2)), Calibration(1, 0, 1))
    assert 0.5 <= analysis.confidence(analysis.timeline()) < 0.7


def test_the_table_has_a_row_for_every_file_and_names_stay_text(tmp_path, example, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1 é.mp3").write_bytes(example.read_bytes())
    (tmp_path / "bad.mp3").write_text("Not a song.")
    arguments = ["vocals", "=1+1 é.mp3", "bad.mp3", "--json", "--table"]
    result = CliRunner().invoke(main, [*arguments, "all.csv"])
    song, bad = csv.DictReader(io.StringIO((tmp_path / "all.csv").read_text("utf-8-sig")))
    assert (song["file"], song["verdict"]) == ("'=1+1 é.mp3", "vocal")
    assert float(song["first_vocal_s"]) == analyse_vocals(example).timeline().first_vocal_s
    assert (bad["verdict"], result.exit_code) == ("unread", 1)
    assert "damaged" in bad["error"]
    assert len(json.loads(result.stdout.splitlines()[0])["sections"]) == 5

    assert CliRunner().invoke(main, [*arguments, "bad.mp3"]).exit_code == 1
    assert (tmp_path / "bad.mp3").read_text() == "Not a song."
