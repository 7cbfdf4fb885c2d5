import io
from dataclasses import replace

import music21
import pretty_midi
import pytest
from hypothesis import given

from benchmarks.oracles import music21_notes, rounded
from musiclib import MusiclibError, Score, write_score
from musiclib.convert import file_bytes
from musiclib.corpus.builtin import BUILTIN_PIECES, builtin_piece
from musiclib.limits import PAGE_LIMITS
from musiclib.score.io.engrave import engrave
from musiclib.score.io.write import score_bytes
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


def test_a_failed_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "kept.wav"
    target.write_text("earlier work")
    with pytest.raises(MusiclibError, match="longer than the limit"):
        write_score(Score.from_notes([(0, 100_000, 60)]), target)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("kept.wav", "earlier work")
    ]


@pytest.mark.parametrize("suffix", [".musicxml", ".mxl", ".mid", ".wav"])
def test_a_tiny_file_cannot_ask_for_a_huge_one(suffix):
    score = parse("X:1\nM:1/4\nL:1/4\nK:C\nG790000")
    with pytest.raises(MusiclibError, match=r"too many|too long|longer than"):
        file_bytes(score, suffix)
    assert 0 < engrave(score).count('class="note"') <= 128


def test_what_is_written_keeps_to_the_limits_given():
    score = builtin_piece(CHORALE)
    small = replace(PAGE_LIMITS, score_bytes=5000, notes=10, audio_s=5)
    for suffix in (".musicxml", ".png", ".mp3"):
        with pytest.raises(MusiclibError, match=r"limit|too many"):
            file_bytes(score, suffix, polyphonic=True, limits=small)


def test_a_page_of_held_notes_is_bounded():
    score = Score.from_notes([(0, 4000, pitch) for pitch in range(30, 100)])
    assert engrave(score).count('class="note"') <= 1600


@pytest.mark.parametrize("suffix", [".musicxml", ".mid"])
def test_velocities_key_changes_and_programs_are_kept(suffix):
    score = parse("X:1\nL:1\n%%MIDI program 73\nK:G\n!pp!F|[K:Bb]!f!B|")
    back = parse(score_bytes(score, suffix))
    assert (back.velocity.tolist(), back.part_programs) == ([36, 96], (73,))
    assert [(each.start_quarters, each.sharps) for each in back.key_signatures] == [(0, 1), (4, -2)]
