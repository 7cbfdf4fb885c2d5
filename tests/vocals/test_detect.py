import numpy as np
import pytest

from musiclib.errors import MusiclibError
from musiclib.vocals.clusters import window_map
from musiclib.vocals.detect import Analysis, Calibration, analyse_vocals, detect_vocals
from musiclib.vocals.detectors import network
from musiclib.vocals.labels import parse_labels
from tests.vocals.steps import sung


def agreement(one, other, length_s):
    timelines = [analyse_vocals(each).timeline() for each in (one, other)]
    return np.mean(sung(timelines[0].segments, length_s) == sung(timelines[1].segments, length_s))


def test_the_example_is_sung_where_it_was_made_to_be(example):
    truth = parse_labels(example.with_suffix(".txt").read_text(), "truth")
    assert np.mean(sung(detect_vocals(example).segments, 34) == sung(truth, 34)) > 0.95


@pytest.mark.parametrize(
    "how",
    [
        ("wav", "pcm_s24le", 96_000, "5.1"),
        ("wav", "pcm_f32le", 22_050, "stereo"),
        ("wav", "pcm_s16le", 8_000),
        ("mp3", "libmp3lame", 48_000, "stereo", "mjpeg"),
        ("flac", "flac", 48_000, "stereo", "mjpeg"),
        ("ogg", "vorbis", 44_100, "stereo"),
        ("opus", "libopus", 48_000),
        ("adts", "aac", 16_000, "stereo"),
        ("ipod", "aac", 16_000, "7.1"),
        ("mp4", "ac3", 48_000, "5.1", "mpeg4"),
        ("matroska", "flac", 16_000, "mono", "mpeg4"),
    ],
    ids=str,
)
def test_rate_channels_and_codec_do_not_matter(save, song, how):
    assert agreement(save(song), save(song, *how), 30) > 0.97


def test_silence_is_a_gap_and_no_evidence(save, samples):
    quiet = np.zeros(5 * 16_000)
    plain = analyse_vocals(save(samples)).timeline()
    padded = analyse_vocals(save(np.hstack([quiet, samples, quiet, samples, quiet]))).timeline()
    assert (padded.segments[0].start_s, padded.segments[-1].end_s) == (5, 42)
    assert sum(each.duration_s for each in padded.segments) == pytest.approx(32)
    assert padded.instrumentalness == pytest.approx(plain.instrumentalness, abs=0.02)


@pytest.mark.parametrize("offset", [0, 0.1])
def test_a_file_of_dither_is_silent(save, offset):
    dither = np.random.default_rng(0).integers(-1, 2, 32_000) / 2**15
    timeline = analyse_vocals(save(dither + offset)).timeline()
    assert (timeline.segments, timeline.instrumentalness, timeline.verdict) == ((), None, "silent")


def test_working_in_pieces_changes_nothing(example, monkeypatch):
    whole = analyse_vocals(example)
    monkeypatch.setattr(network, "_PIECE_STEPS", 70)
    pieces = analyse_vocals(example)
    np.testing.assert_allclose(pieces.likelihood, whole.likelihood, atol=0.02)
    assert pieces.embeddings.shape == whole.embeddings.shape


@pytest.mark.parametrize(
    ("faint", "surest", "found"),
    [(1, 6, [(5, 10), (20, 22)]), (1, 1, []), (2.5, -4, [(5, 10)])],
    ids=["in a song", "alone", "alone but clear"],
)
def test_a_faint_voice_counts_in_a_recording_that_is_surely_sung(faint, surest, found):
    output = np.repeat([-4, faint, -4, surest, -4], [50, 50, 100, 20, 50])
    analysis = Analysis(
        27, output, np.ones(270), np.zeros((27, 2)), Calibration(1, 0, 2, peak_threshold=5)
    )
    assert [(each.start_s, each.end_s) for each in analysis.timeline().labelled("vocal")] == found


def test_smoothing_closes_the_short_pauses(example):
    counts = [len(detect_vocals(example, smoothing=each).segments) for each in (0, 1, 40)]
    assert counts[0] >= counts[1] > counts[2]


def test_the_embeddings_fall_into_two_clusters(example):
    analysis = analyse_vocals(example)
    first = window_map(analysis)[:34, 0]
    assert abs(np.corrcoef(first, sung(analysis.timeline().segments, 34)[5::10])[0, 1]) > 0.8


@pytest.mark.parametrize(
    "options", [{"detector": "ears"}, {"smoothing": -1}, {"smoothing": np.nan}]
)
def test_bad_options(example, options):
    with pytest.raises(MusiclibError, match=next(iter(options))):
        detect_vocals(example, **options)


def test_progress_rises_to_one(example):
    shares = []
    analyse_vocals(example, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.2
    assert shares[-2:] == pytest.approx([1, 1], abs=0.01)
