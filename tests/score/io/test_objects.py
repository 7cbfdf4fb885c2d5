import pretty_midi
import pytest

from musiclib import MusiclibError, read_score
from musiclib.corpus.builtin import builtin_piece
from tests.notation import rows


def test_a_score_passes_to_each_library_and_back():
    score = builtin_piece("Bach: Chorale, BWV 66.6")
    stream, midi = score.to_music21(), score.to_pretty_midi()
    assert [each.partName for each in stream.parts] == list(score.part_names)
    assert [each.name for each in midi.instruments] == list(score.part_names)
    assert rows(read_score(stream)) == rows(read_score(midi)) == rows(score)
    assert read_score(stream).spelling.tolist() == score.spelling.tolist()


def test_notes_made_in_pretty_midi():
    midi = pretty_midi.PrettyMIDI(initial_tempo=120)
    midi.instruments.append(pretty_midi.Instrument(40))
    midi.instruments[0].notes = [pretty_midi.Note(33, 60, 0.5, 1.5)]
    score = read_score(midi)
    assert (rows(score), score.velocity[0], score.part_programs) == ([(1, 2, 60)], 33, (40,))


def test_anything_else_is_named():
    with pytest.raises(MusiclibError, match="not from a list"):
        read_score([60, 62])
