"""The training data, and accuracy on unheard artists. None of this needs TensorFlow."""

from dataclasses import replace

import numpy as np
import pytest

from musiclib.audio.decode import decode
from musiclib.errors import MusiclibError
from musiclib.vocals.detect import detect_vocals, shipped_calibration
from musiclib.vocals.labels import write_labels
from musiclib.vocals.network import MODEL_FILE
from musiclib.vocals.timeline import Segment
from training.vocals import folds, mixing
from training.vocals.clips import Clip, corrected_clips, flags, labelled_clips, to_int16
from training.vocals.scoring import half_seconds


def test_exported_corrections_become_training_clips(tmp_path, example):
    (tmp_path / "song.mp3").write_bytes(example.read_bytes())
    with pytest.raises(MusiclibError, match=r"no \.csv or \.txt"):
        list(corrected_clips(tmp_path))
    timeline = detect_vocals(example).corrected(Segment(0, 2, "vocal"))
    write_labels(timeline, tmp_path / "song.csv")
    (clip,) = corrected_clips(tmp_path)
    truth, found = half_seconds(clip, timeline)
    assert truth[:6].tolist() == [True] * 4 + [False] * 2
    assert truth.tolist() == found.tolist()


def test_a_mix_is_labelled_where_its_voice_is(example, monkeypatch):
    monkeypatch.setattr(mixing, "_POOL_SIZE", 8)
    sound = to_int16(decode(example, 16_000))
    voice = np.where(np.arange(len(sound)) // 32_000 % 2, sound, 0)
    vocal = flags([(start, start + 2) for start in range(2, 34, 4)], len(sound))
    stems = Clip("mir1k", "stems", "us", None, sound, voice, vocal)
    lead = replace(stems, set="leads", voice=None, vocal=flags([], len(sound)))
    inputs, labels, share, known = mixing.Mixer([stems, lead], seed=0).batch(32)
    labels, share = labels[known[:, 0] > 0], share[known[:, 0] > 0].mean(axis=2)
    assert np.isfinite(inputs).all()
    assert share[labels == 1].mean() > 5 * share[labels == 0].mean()


def test_accuracy_on_artists_that_the_network_never_heard(data):
    clips = labelled_clips(sets=("jamendolyrics", "instrumental"))
    trials = [t.calibrated(shipped_calibration("network")) for t in folds.cross_validate(clips)]
    for name, least in (("jamendolyrics", 0.92), ("instrumental", 0.97)):
        pairs = [half_seconds(t.clip, t.analysis.timeline()) for t in trials if t.clip.set == name]
        assert np.equal(*np.hstack(pairs)).mean() > least


def test_the_network_is_small():
    assert MODEL_FILE.stat().st_size < 2_000_000
