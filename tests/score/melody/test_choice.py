from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib import MusiclibError, Score, melody, read_score
from musiclib.corpus.builtin import builtin_piece, builtin_set, corpus_folder
from musiclib.score.melody import choice, find_melody, find_top_line, top_line

TUNE = [(at, 1, pitch) for at, pitch in enumerate([60, 62, 64, 65, 67, 65, 64, 62] * 2)]
DESCANT = [(at / 2, 0.5, 79 + at % 3) for at in range(32)]
CHORDS = [(at, 4, pitch) for at in range(0, 16, 4) for pitch in (48, 52, 72)]


def ensemble(parts, *, words=(), programs=()):
    """A score from each part's name and notes, with ``words`` under the parts so named."""
    rows = [(*note, part) for part, notes in enumerate(parts.values()) for note in notes]
    onset, duration, pitch, part = np.array(rows).T
    sung = np.isin(part, [list(parts).index(name) for name in words])
    return Score(
        onset, duration, pitch, part, sung=sung, part_names=tuple(parts), part_programs=programs
    )


def moved(notes, *, quarters=0, semitones=0):
    return [(onset + quarters, length, pitch + semitones) for onset, length, pitch in notes]


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(choice, "shipped_weights", lambda: pytest.fail("the model was loaded"))


@st.composite
def ensembles(draw):
    """Any notes, from too few for the model to enough, under names that do and do not tell."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    count = draw(st.sampled_from([1, 5, 30, 90]))
    name = st.sampled_from(["", "Track", "Voice", "Alto", "Chords"])
    names = draw(st.lists(name, min_size=1, max_size=4))
    return Score(
        random.integers(0, draw(st.sampled_from([1, 12, 300])), count) / 6,
        random.integers(1, 20, count) / 6,
        random.integers(*draw(st.sampled_from([(0, 128), (55, 80), (60, 61)])), count),
        random.integers(0, len(names), count),
        velocity=random.integers(1, 128, count),
        sung=random.random(count) < draw(st.sampled_from([0, 0, 0.4])),
        part_names=tuple(names),
    )


@given(ensembles())
def test_a_melody_is_one_line_of_the_scores_own_notes(score):
    found = find_melody(score)
    line = found.score
    assert len(line)
    assert np.all(line.end_quarters[:-1] <= line.onset_quarters[1:] + 1e-6)
    assert np.all(line.duration_quarters > 0)
    assert np.all(line.duration_quarters <= score.duration_quarters[found.notes])
    for name in score.columns().keys() - {"duration_quarters", "part"}:
        assert np.array_equal(getattr(line, name), getattr(score, name)[found.notes])


@given(ensembles())
def test_the_melody_of_a_melody_is_itself(score):
    line = melody(score)
    assert melody(line).fingerprint == line.fingerprint


@pytest.mark.usefixtures("no_model")
class TestWithoutTheModel:
    def test_a_single_line_stays_as_it_is(self):
        for tune in builtin_set("jigs")[:10]:
            line = top_line(tune)
            assert melody(line).notes() == line.notes()
        assert len(melody(Score.from_notes([]))) == 0

    def test_heavy_legato_loses_no_notes(self):
        slurred = Score.from_notes((onset, 1.4, pitch) for onset, _, pitch in TUNE)
        assert melody(slurred).pitch.tolist() == slurred.pitch.tolist()

    def test_chorales_keep_their_soprano(self):
        for chorale in builtin_set("chorales"):
            assert melody(chorale).notes() == melody(chorale, part=0).notes()

    def test_words_mark_the_melody(self):
        song = ensemble({"Flute": DESCANT, "Oboe": TUNE, "Piano": CHORDS}, words=["Oboe"])
        found = find_melody(song)
        assert found.score.notes() == TUNE
        assert found.reason == "The melody is the part “Oboe”, because it is sung to words."

    def test_words_mark_the_melody_within_a_part(self):
        song = Score.from_notes(TUNE + moved(DESCANT, quarters=16) + moved(CHORDS, semitones=-24))
        song = replace(song, sung=(song.duration_quarters == 1))
        assert melody(song).notes() == TUNE

    def test_a_remark_typed_as_a_lyric_is_not_words(self):
        song = ensemble({"Flute": DESCANT, "Melody": TUNE, "Harp": CHORDS})
        song = replace(song, part_names=("Flute", "Vocal", "Harp"), sung=song.onset_quarters == 0.5)
        assert melody(song).notes() == TUNE

    def test_a_choirs_words_under_the_alto_leave_the_tune_with_the_soprano(self):
        hymn = ensemble({"Soprano": TUNE, "Alto": moved(TUNE, semitones=-5)}, words=["Alto"])
        assert melody(hymn).notes() == TUNE

    def test_the_tune_passes_between_singers_who_take_turns(self):
        answer = moved(TUNE, quarters=16, semitones=-12)
        parts = {"He": moved(TUNE, semitones=-9)[8:] + answer, "She": TUNE, "Piano": DESCANT}
        assert melody(ensemble(parts, words=["He", "She"])).notes() == TUNE + answer

    @pytest.mark.parametrize("name", ["MELODY", "Lead Vocal", "LeadVox", "Singstimme", "主旋律"])
    @pytest.mark.parametrize(
        "rival", ["Backing Vocals", "Soprano Sax", "Voice Oohs", "Lead 1 (square)"]
    )
    def test_a_name_marks_the_melody(self, name, rival):
        assert melody(ensemble({rival: DESCANT, name: TUNE, "Piano": CHORDS})).notes() == TUNE

    def test_a_voice_instrument_marks_the_melody_unless_it_plays_chords(self):
        song = ensemble({"1": DESCANT, "2": CHORDS, "3": TUNE}, programs=(73, 52, 53))
        assert melody(song).notes() == TUNE

    def test_the_one_part_that_is_not_accompaniment_is_the_melody(self):
        song = ensemble({"Chords": CHORDS, "2": DESCANT, "3": TUNE}, programs=(0, 33, 0))
        assert melody(song).notes() == TUNE

    def test_a_part_can_be_named(self):
        song = ensemble({"Voice": TUNE, "Flute": DESCANT})
        assert melody(song, part=1).notes() == DESCANT
        assert set(song.part[find_top_line(song, part=1).notes]) == {1}
        with pytest.raises(MusiclibError, match="no such part"):
            melody(song, part=2)

    def test_brahms_lullaby_keeps_every_sung_note(self, data):
        files = (data / "scores/lieder/Brahms-_Johannes").glob("*Wiegenlied*")
        (song,) = (each for each in map(read_score, files) if np.sum(each.part == 0) == 102)
        assert melody(song).notes() == song.only_part(0).notes()


def test_the_model_finds_a_singer_among_unnamed_tracks():
    aria = builtin_piece("Handel: Lascia ch'io pianga")
    unnamed = replace(aria, part=2 - aria.part, sung=False, part_names=("",) * 3, part_programs=())
    assert melody(unnamed).notes() == melody(aria, part=0).notes()


def test_the_model_leaves_out_an_alberti_bass_while_the_tune_rests():
    sonata = builtin_piece("Mozart: Sonata K. 545, opening")
    tune = melody(sonata, part=0).first_bars(4).notes()
    assert top_line(sonata).first_bars(4).notes() != tune
    assert melody(sonata).first_bars(4).notes() == tune


@pytest.mark.parametrize("name", ["mozart_sonatas/K332-2", "beethoven_piano_sonatas/13-3"])
def test_remarks_typed_as_lyrics_do_not_make_a_sonata_a_song(data, name):
    sonata = read_score(data / f"scores/piano/dcml/{name}.mxl")
    assert len(melody(sonata)) > 0.9 * len(melody(sonata, part=0))


def test_a_string_quartet_is_led_by_its_first_violin():
    quartet = read_score(corpus_folder() / "haydn/opus1no1/movement1.mxl")
    assert np.mean(quartet.part[find_melody(quartet).notes] == 0) > 0.8
