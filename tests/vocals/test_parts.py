"""Viterbi, blocks, features, timelines and label files, against oracles and by their properties."""

from itertools import pairwise, product

import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import ShortTimeFFT

from musiclib.errors import MusiclibError
from musiclib.vocals import features
from musiclib.vocals.blocks import with_context
from musiclib.vocals.detect import Analysis, Calibration
from musiclib.vocals.labels import labels_text, parse_labels
from musiclib.vocals.timeline import LABELS, Segment, Timeline, parse_time

SONG = Timeline(
    20, (Segment(1, 5, "instrumental"), Segment(5, 9, "vocal"), Segment(9, 11, "instrumental"))
)
segments = st.builds(
    lambda start, length, label: Segment(start, start + length, label),
    st.integers(0, 25),
    st.integers(1, 12),
    st.sampled_from(LABELS),
)


@given(st.integers(0, 999), st.integers(1, 10), st.floats(0, 6))
def test_the_timeline_is_the_best_of_all_paths(seed, steps, cost):
    logits = np.random.default_rng(seed).normal(0, 3, steps)
    paths = np.array(list(product([0, 1], repeat=steps)))
    best = paths[np.argmax(paths @ logits - cost * np.abs(np.diff(paths)).sum(axis=1))]
    analysis = Analysis(
        steps / 10, logits, np.ones(steps), np.zeros((1, 2)), Calibration(1, 0, cost)
    )
    found = np.zeros(steps, int)
    for each in analysis.timeline().labelled("vocal"):
        found[round(each.start_s * 10) : round(each.end_s * 10)] = 1
    assert found.tolist() == best.tolist()


@given(st.lists(st.integers(0, 30), max_size=8), st.integers(1, 20), st.integers(0, 25))
def test_pieces_cover_the_rows_with_their_neighbours(lengths, size, reach):
    rows = np.arange(sum(lengths))
    pieces = list(
        with_context(np.split(rows, np.cumsum(lengths, dtype=int)), size=size, reach=reach)
    )
    for start, (around, piece) in zip(range(0, len(rows), size), pieces, strict=True):
        assert around[piece].tolist() == rows[start : start + size].tolist()
        assert around.tolist() == rows[max(start - reach, 0) : start + size + reach].tolist()


def test_mel_power_matches_librosa(samples):
    filters = librosa.filters.mel(
        sr=16_000, n_fft=800, n_mels=96, fmin=50, fmax=7400, htk=True, norm=None
    )
    transform = ShortTimeFFT.from_window("hann", 16_000, 800, 400)
    power = transform.spectrogram(samples, p0=1, p1=len(samples) // 400) / 800
    expected = (filters * np.minimum(transform.f / 2000, 1)) @ power
    found = features.mel_power(features.spectra(samples))
    np.testing.assert_allclose(found, expected.T, rtol=0.01, atol=1e-9)


def test_the_score_leaves_silence_out_and_sixty_percent_is_instrumental():
    assert (SONG.instrumentalness, SONG.instrumental) == (0.6, True)
    assert (SONG.first_vocal_s, SONG.longest_break) == (5, SONG.segments[0])
    assert SONG.corrected(Segment(9, 9.01, "vocal")).instrumental is False


@given(st.lists(segments, max_size=6))
def test_corrections_paint_over_what_was_there(corrections):
    expected = [None] * 20
    for each in (*SONG.segments, *corrections):
        for second in range(each.start_s, min(each.end_s, 20)):
            expected[second] = each.label
    found = SONG.corrected(*corrections).segments
    for second, label in enumerate(expected):
        assert [s.label for s in found if s.start_s <= second < s.end_s] == [label] * bool(label)
    assert all(a.end_s < b.start_s or a.label != b.label for a, b in pairwise(found))


def test_a_shortened_segment_gives_its_time_to_the_other_label():
    edit = SONG.segments[1].replaced_by(Segment(6, 9, "vocal"))
    assert SONG.corrected(*edit).segments[0] == Segment(1, 6, "instrumental")


@pytest.mark.parametrize(
    "text",
    [
        labels_text(SONG, ".csv"),
        labels_text(SONG, ".txt"),
        "\ufeff"
        + labels_text(SONG, ".csv").replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        labels_text(SONG, ".txt").replace("\n", "\n\\\t100.0\t900.0\n").title(),
    ],
    ids=["csv", "audacity", "spreadsheet", "bands"],
)
def test_labels_come_back(text):
    assert tuple(parse_labels(text, "labels")) == SONG.segments


@pytest.mark.parametrize("line", ["1,2", "2,1,vocal", "1,2,drums", "-1,2,vocal", "1,nan,vocal"])
def test_a_bad_line_of_labels_is_named(line):
    with pytest.raises(MusiclibError, match="Line 2 of mine"):
        parse_labels(f"0,1,vocal\n{line}", "mine")


@pytest.mark.parametrize(
    ("text", "time_s"),
    [
        ("0:15", 15),
        ("1:02.5", 62.5),
        ("12,5", 12.5),
        (" 12.5 ", 12.5),
        ("1:00:01", 3601),
        (".5", 0.5),
    ],
)
def test_typed_times(text, time_s):
    assert parse_time(text) == time_s


@pytest.mark.parametrize(
    "text", ["", "soon", "-1", "1:75", "nan", "1e9", "1.5:02", "1,2,3", "9" * 400]
)
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(MusiclibError, match="minutes:seconds"):
        parse_time(text)
