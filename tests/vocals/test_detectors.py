"""What every detector in the registry must do."""

import numpy as np
import pytest

from musiclib.vocals.clusters import window_map
from musiclib.vocals.detect import analyse_samples, analyse_vocals, shipped_calibration
from musiclib.vocals.detectors.registry import DETECTORS
from musiclib.vocals.labels import parse_labels
from tests.vocals.steps import sung


@pytest.fixture(params=DETECTORS)
def detector(request):
    if DETECTORS[request.param].needs_download:
        request.getfixturevalue(request.param)  # Points it at a local copy.
    return request.param


def analyse(detector, *blocks):
    return analyse_samples(blocks, DETECTORS[detector].load(), shipped_calibration(detector))


def test_it_finds_the_singing_in_the_example(detector, example):
    truth = parse_labels(example.with_suffix(".txt").read_text(), "truth")
    found = analyse_vocals(example, detector=detector).timeline().segments
    assert np.mean(sung(found, 34) == sung(truth, 34)) > 0.8


@pytest.mark.parametrize("length", [2, 1600, 1601, 16_001, 80_003])
def test_any_length_gets_a_probability_a_step_and_an_embedding_a_second(detector, samples, length):
    analysis = analyse(detector, samples[9000 : 9000 + length])
    assert analysis.timeline().segments[-1].end_s == analysis.duration_s == length / 16_000
    assert analysis.likelihood.shape == (-(-length // 1600),)
    assert ((analysis.likelihood >= 0) & (analysis.likelihood <= 1)).all()
    assert window_map(analysis).shape == (-(-length // 16_000), 2)


def test_the_result_is_the_same_however_the_sound_is_cut(detector, samples):
    cut = analyse(detector, *np.split(samples, [1, 777, 90_001]))
    np.testing.assert_array_equal(cut.logits, analyse(detector, samples).logits)


def test_level_does_not_matter(detector, song):
    loud, quiet = (analyse(detector, song * gain).timeline().segments for gain in (1, 0.03))
    assert np.mean(sung(loud, 30) == sung(quiet, 30)) > 0.99


def test_silence_gives_finite_logits_and_no_segments(detector):
    analysis = analyse(detector, np.zeros(32_000, np.float32))
    assert np.isfinite(analysis.logits).all()
    assert analysis.timeline().verdict == "silent"


@pytest.mark.parametrize("error", [RuntimeError, ConnectionResetError])
def test_an_exception_from_progress_stops_it_and_leaves_it_usable(detector, example, error):
    shares = []

    def leave(share):
        shares.append(share)
        if share > 0.3:
            raise error

    with pytest.raises(error):
        analyse_vocals(example, detector=detector, progress=leave)
    assert max(shares) < 0.5
    assert analyse_vocals(example, detector=detector).timeline().labelled("vocal")
