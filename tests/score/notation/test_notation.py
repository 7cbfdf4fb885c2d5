"""What is written, as music21 reads it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from musiclib import Score
from musiclib.score.notation.reduction import in_two_voices
from tests.notation import parse
from tests.score.strategies import textures


def written(body, header="M:4/4\nK:C"):
    return parse(f"X:1\nL:1/4\n{header}\n{body}\n").to_music21().flatten()


def names(stream):
    return " ".join(pitch.name for pitch in stream.pitches)


def test_the_sources_spelling_and_mode_are_kept():
    assert names(written("C _E _A _B|^G _C ^^F z|")) == "C E- A- B- G# C- F##"
    key = written("EFGA|Bcde|", "K:Edor").getElementsByClass("Key")[0]
    assert (key.sharps, key.mode, key.tonic.name) == (2, "dorian", "E")


def test_spelling_and_key_changes_move_with_the_music():
    score = parse("X:1\nL:1\nK:Dmaj\n_B|[K:F#]F|[K:F]B|").in_key("E major")
    stream = score.to_music21().flatten()
    assert [each.sharps for each in stream.getElementsByClass("KeySignature")] == [4, -4, 1]
    assert names(stream) == "C A- C"


@pytest.mark.parametrize(
    ("pitches", "expected"),
    [
        ((60, 63, 68, 70), "C E- A- B-"),
        ((64, 68, 69, 68, 67), "E G# A A- G"),
        ((62, 63, 64), "D D# E"),
    ],
)
def test_unspelled_notes_follow_their_neighbours(pitches, expected):
    score = Score.from_notes([(i, 1, pitch) for i, pitch in enumerate(pitches)], key="C")
    assert names(score.to_music21()) == expected


def test_every_beam_is_written():
    notes = written("C3/4D/4 E/4F/4G/2 z2|").notes
    assert [each.beams.getTypes() for each in notes] == [
        ["start"],
        ["stop", "partial"],
        ["start", "start"],
        ["continue", "stop"],
        ["stop"],
    ]


@pytest.mark.parametrize(
    ("meter", "body", "lengths"),
    [
        ("4/4", "C/ D E/ F2", [0.5, 1, 0.5, 2]),
        ("4/4", "C3/2 D E3/2", [1.5, 0.5, 0.5, 1.5]),
        ("4/4", "C3/4 D/ E3/4 z2", [0.75, 0.25, 0.25, 0.75, 2]),
        ("4/4", "C z3", [1, 1, 2]),
        ("6/8", "C2 D", [1.5, 0.5, 1]),
    ],
)
def test_values_show_the_beat(meter, body, lengths):
    assert [
        each.quarterLength for each in written(body, f"M:{meter}\nK:C").notesAndRests
    ] == lengths


@pytest.mark.parametrize(
    ("name", "pitches", "clefs"),
    [
        ("Flute", [72] * 4, ["TrebleClef"]),
        ("Viola", [60] * 4, ["AltoClef"]),
        ("Tenor", [59] * 4, ["Treble8vbClef"]),
        ("Cello", [43, 43, 43, 65, 43], ["BassClef"]),
        ("Cello", [43, 43, 43, 43, 79, 79], ["BassClef", "TrebleClef"]),
    ],
)
def test_clefs_suit_the_part(name, pitches, clefs):
    score = Score.from_notes([(4 * bar, 4, pitch) for bar, pitch in enumerate(pitches)])
    stream = replace(score, part_names=(name,)).to_music21().flatten()
    assert [type(each).__name__ for each in stream.getElementsByClass("Clef")] == clefs


@given(textures())
def test_a_reduction_keeps_every_onset_in_two_voices(score):
    score = replace(score, pitch=60 + score.pitch % 12)
    reduced = in_two_voices(score)
    assert np.array_equal(reduced.onset_quarters, score.onset_quarters)
    chords = set(zip(reduced.onset_quarters.round(6), reduced.end_quarters.round(6), strict=True))
    for time, _ in chords:
        assert 1 <= sum(start <= time < end for start, end in chords) <= 2
