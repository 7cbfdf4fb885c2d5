import io
import wave
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from musiclib import Score
from musiclib.audio import soundfont, synth
from musiclib.convert import file_bytes


@pytest.fixture(params=["FluidSynth", "midirenderer"])
def any_renderer(request, monkeypatch):
    if request.param == "midirenderer":
        monkeypatch.setattr(soundfont, "has_fluidsynth", lambda: False)
    elif not soundfont.has_fluidsynth():
        pytest.skip("the FluidSynth library is not installed")
    monkeypatch.setattr(synth, "_kept_note", soundfont.held_note)


@pytest.mark.parametrize("instrument", synth.INSTRUMENTS)
def test_every_instrument_is_in_tune(any_renderer, instrument):
    sound = synth.synthesize(Score.from_notes([(0, 1, 69)]), instrument=instrument)
    strongest_hertz = np.abs(np.fft.rfft(sound, synth.SAMPLE_RATE)).argmax()
    assert min(abs(strongest_hertz / (440 * partial) - 1) for partial in (0.5, 1, 2, 3, 4)) < 0.02


def test_sound_has_the_right_pitch_time_and_level(any_renderer):
    score = Score.from_notes([(1, 1, 69), (61, 1, 76)], tempo_bpm=60)
    with wave.open(io.BytesIO(file_bytes(score, ".wav"))) as file:
        rate, width = file.getframerate(), file.getsampwidth()
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 2**15
    assert width == 2
    assert 0.9 < np.abs(samples).max() < 1
    assert np.abs(samples[: rate - 100]).max() < 0.01
    for second, hertz in [(1, 440), (61, 659)]:
        spectrum = np.abs(np.fft.rfft(samples[second * rate : (second + 1) * rate]))
        assert spectrum.argmax() == pytest.approx(hertz, abs=3)


def test_an_mp3_decodes_to_the_same_sound():
    score = Score.from_notes([(1, 2, 69)], tempo_bpm=60)
    samples, rate = soundfile.read(io.BytesIO(file_bytes(score, ".mp3")))
    assert len(samples) / rate == pytest.approx(3.25, abs=0.15)
    assert 0.8 < np.abs(samples).max() <= 1
    assert np.abs(np.fft.rfft(samples[rate : 2 * rate])).argmax() == pytest.approx(440, abs=3)


def test_sound_follows_the_dynamics_and_gives_its_rate():
    score = replace(Score.from_notes([(0, 1, 69), (4, 1, 69)], tempo_bpm=60), velocity=[36, 112])
    sound = synth.synthesize(score)
    soft, loud = (np.abs(sound[second * sound.sample_rate :][:9000]).max() for second in (0, 4))
    assert 20 * np.log10(loud / soft) == pytest.approx(15, abs=1)
    assert isinstance(loud, np.float32)


def test_a_sound_mixed_in_blocks_is_the_same(monkeypatch):
    score = Score.from_notes([(0, 3.5, 48), (0.9, 0.2, 72), (5, 1, 60)], tempo_bpm=60)
    whole = soundfile.read(io.BytesIO(file_bytes(score, ".wav")))[0]
    monkeypatch.setattr(synth, "_BLOCK_SAMPLES", synth.SAMPLE_RATE)
    monkeypatch.setattr(synth, "_MOST_KEPT_SAMPLES", 0)
    in_blocks = soundfile.read(io.BytesIO(file_bytes(score, ".wav")))[0]
    np.testing.assert_allclose(in_blocks, whole, atol=1e-4)


def level(sound, start_s, stop_s):
    return np.std(np.asarray(sound)[round(start_s * 24_000) : round(stop_s * 24_000)])


def test_downbeats_are_louder_and_a_phrase_ends_with_a_breath():
    bars = [(0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (6, 2)]
    notes = [(start + onset, length, 69) for start in (0, 8) for onset, length in bars]
    sound = synth.synthesize(Score.from_notes(notes, tempo_bpm=60), instrument="Organ")
    assert level(sound, 0.5, 0.9) > 1.1 * level(sound, 1.5, 1.9)
    assert level(sound, 7.95, 8) < 0.5 * level(sound, 5.95, 6)
    assert level(sound, 8.02, 8.1) > 2 * level(sound, 7.95, 8)  # and the next starts on time


def test_the_room_rings_softly_after_a_note():
    sound = synth.synthesize(
        Score.from_notes([(0, 1, 69), (4, 1, 69)], tempo_bpm=60), instrument="Organ"
    )
    assert 1e-4 < level(sound, 1.26, 1.4) / level(sound, 0.5, 0.9) < 0.1
