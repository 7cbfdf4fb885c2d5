import io
import wave

import music21
import numpy as np
import pretty_midi
import pytest
import soundfile
from hypothesis import given

from benchmarks.oracles import music21_notes, rounded
from musiclib import MusiclibError, Score, write_score
from musiclib.audio import soundfont, synth
from musiclib.convert import file_bytes
from musiclib.corpus.builtin import BUILTIN_PIECES, builtin_piece
from musiclib.score.io.engrave import engrave
from musiclib.score.notation.spelling import letter_and_octave, spellings
from musiclib.score.theory import ALL_KEYS, Key
from tests.notation import parse, rows
from tests.score.strategies import COMMON_LENGTHS, melodies, textures

CHORALE = "Bach: Chorale, BWV 66.6"


@given(melodies() | textures())
def test_musicxml_keeps_every_note_and_barline(score):
    back = parse(file_bytes(score, ".mxl"))
    assert rows(back) == rows(score)
    assert (back.meter, back.tempo_bpm) == (score.meter, score.tempo_bpm)
    if score.length_quarters > score.pickup_quarters:
        assert back.pickup_quarters == score.pickup_quarters


# A lone quintuplet cannot be told from a sixteenth that is released early.
@given(melodies([each for each in COMMON_LENGTHS if each != 1 / 5]) | textures())
def test_midi_keeps_every_note_and_barline(score):
    back = parse(file_bytes(score, ".mid"))
    assert rows(back) == rows(score)
    assert (back.meter, back.pickup_quarters) == (score.meter, score.pickup_quarters)


@pytest.mark.parametrize("title", BUILTIN_PIECES)
def test_real_pieces_survive_every_format(title):
    score = builtin_piece(title)
    for suffix in (".musicxml", ".mid", ".png"):
        assert rows(parse(file_bytes(score, suffix, polyphonic=True))) == rows(score), suffix
    assert engrave(score.first_bars(4)).count('class="note"') >= len(score.first_bars(4))


def test_other_programs_read_what_we_write():
    score = builtin_piece(CHORALE)
    theirs = music21.converter.parseData(file_bytes(score, ".musicxml")).stripTies()
    assert rounded(music21_notes(theirs)) == rounded(score.notes())
    midi = pretty_midi.PrettyMIDI(io.BytesIO(file_bytes(score, ".mid", instrument="flute")))
    assert midi.get_end_time() == pytest.approx(score.seconds(score.length_quarters), abs=0.01)
    assert [each.program for each in midi.instruments] == [73] * 4


def test_keys_and_spelling_agree_with_music21():
    for key in ALL_KEYS:
        theirs = music21.key.KeySignature(key.sharps).asKey(key.mode)
        assert Key.parse(f"{theirs.tonic.name} {key.mode}") == Key.parse(str(key)) == key
        scale = Score.from_notes([(i, 1, p.midi) for i, p in enumerate(theirs.pitches)], key=key)
        named = map(letter_and_octave, scale.pitch, spellings(scale))
        assert list(named) == [(p.step, p.alter, p.octave) for p in theirs.pitches]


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


def test_a_failed_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "kept.wav"
    target.write_text("earlier work")
    with pytest.raises(MusiclibError, match="longer than the limit"):
        write_score(Score.from_notes([(0, 100_000, 60)]), target)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("kept.wav", "earlier work")
    ]
