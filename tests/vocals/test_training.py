"""The training data, the export, and accuracy on unheard artists."""

from dataclasses import replace

import numpy as np
import pytest

from musiclib.audio.decode import decode
from musiclib.errors import MusiclibError
from musiclib.vocals import features
from musiclib.vocals.detect import detect_vocals, shipped_calibration
from musiclib.vocals.detectors.network import MODEL_FILE, load
from musiclib.vocals.labels import write_labels
from musiclib.vocals.timeline import Segment
from training.vocals import effects, folds, mixing
from training.vocals.clips import Clip, corrected_clips, flags, labelled_clips, to_int16
from training.vocals.scoring import away_from_edges, half_seconds
from training.vocals.tracks import Studio, Track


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


def tone(pitch_hz):
    """Twelve seconds of harmonics under one broad peak."""
    overtones_hz = np.arange(pitch_hz, 7000, pitch_hz)[:, None]
    sizes = 0.02 + np.exp(-np.square((overtones_hz - 1500) / 400))
    waves = sizes * np.sin(2 * np.pi * overtones_hz * np.arange(12 * 16_000) / 16_000)
    return waves.sum(axis=0).astype(np.float32) / 20


def test_backings_come_at_many_pitches_within_a_tritone():
    samples = to_int16(tone(1500))
    clip = Clip("mir1k", "tone", "us", None, samples, samples, flags([], len(samples)))
    studio = Studio([clip, replace(clip, set="leads")], np.random.default_rng(0))
    peaks_hz = [np.abs(studio.backing().spectra).mean(axis=0).argmax() * 20 for _ in range(60)]
    semitones = 12 * np.log2(np.array(peaks_hz) / 1500)
    assert -6.5 < semitones.min() < -2
    assert 2 < semitones.max() < 6.5


def test_another_throat_moves_the_formant_and_not_the_pitch():
    pulses_and_breath = (np.arange(32_000) % 80 == 0) + np.random.default_rng(0).normal(
        0, 0.03, 32_000
    )
    formant = 0.05 + np.exp(-np.square((np.arange(401) * 20 - 2000) / 400))
    moved = effects.move_formants(features.spectra(pulses_and_breath) * formant, 3)
    assert np.abs(moved).mean(axis=0).argmax() * 20 == 2400  # The harmonic nearest 3 semitones up.


def test_a_pool_favours_the_track_in_tune(monkeypatch):
    monkeypatch.setattr(mixing, "_POOL_SIZE", 40)
    tracks = [Track(features.spectra(tone(hz)), np.zeros(1)) for hz in (220, 233, 247, 311)]
    random = np.random.default_rng(0)
    pool = mixing.Pool(lambda: tracks[random.integers(4)], 2, random)
    octave = Track(features.spectra(tone(440)), np.zeros(1))
    assert np.mean([pool.draw(in_tune_with=octave) is tracks[0] for _ in range(200)]) > 0.6


def test_the_half_seconds_on_either_side_of_a_change_are_near_its_edge():
    clip = Clip("set", "name", "artist", None, np.zeros(64_000), None, flags([(2, 4)], 64_000))
    assert away_from_edges(clip).tolist() == [True] * 3 + [False] * 2 + [True] * 3


@pytest.mark.training
def test_the_peer_gives_what_its_published_model_gives(data):
    torch = pytest.importorskip("torch")
    from training.vocals.fireredvad import load_fireredvad

    check = np.load(data / "fireredvad/check.npz")
    found = load_fireredvad()(torch.tensor(check["samples"] / 2**15).float()[None])
    np.testing.assert_allclose(found[0].sigmoid(), check["probabilities"], atol=1e-4)


@pytest.mark.training
def test_the_exported_network_gives_what_training_computes(samples, tmp_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("litert_torch")
    from training.vocals import network
    from training.vocals.export import export

    inputs = features.network_input(features.mel_power(features.spectra(np.pad(samples, 200))))
    batch = torch.tensor(inputs[None]).permute(0, 3, 1, 2)
    torch.manual_seed(0)
    model = network.build().requires_grad_(False)
    model[-1].weight.normal_(std=0.1)
    for _ in range(30):  # The normalisations learn their statistics.
        model(batch)
    (file := tmp_path / "network.tflite").write_bytes(export(model, inputs[None]))
    ((logits, _),) = load(file)([samples])
    assert np.corrcoef(logits, model.eval()(batch)[0, 0, :, 0])[0, 1] > 0.9


def test_accuracy_on_artists_that_the_network_never_heard(data):
    clips = labelled_clips(sets=("jamendolyrics", "instrumental"))
    trials = [t.calibrated(shipped_calibration("network")) for t in folds.cross_validate(clips)]
    for name, least in (("jamendolyrics", 0.92), ("instrumental", 0.97)):
        pairs = [half_seconds(t.clip, t.analysis.timeline()) for t in trials if t.clip.set == name]
        assert np.equal(*np.hstack(pairs)).mean() > least


def test_the_network_is_small():
    assert MODEL_FILE.stat().st_size < 2_000_000
