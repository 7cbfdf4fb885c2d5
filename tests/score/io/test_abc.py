import music21
import pytest

from benchmarks.oracles import music21_notes, rounded
from musiclib import read_score
from musiclib.corpus.builtin import corpus_folder
from musiclib.score.io.read import parse_scores
from tests.notation import letters, parse, rows


def abc(body, header="M:4/4\nL:1/4\nK:C"):
    return parse(f"X:1\nT:Tune\n{header}\n{body}\n")


@pytest.mark.parametrize(
    ("body", "pitches"),
    [
        ("^c c c' =c | c", [73, 73, 85, 72, 72]),
        ("^c4- | c2 c2", [73, 72]),
        ("F [K:G] F |\nK:F\nB C,", [65, 66, 70, 48]),
        ('"Am"{g}A !trill!~B % C D\nw: a b c', [69, 71]),
        ("[K:D exp _b] B F", [70, 65]),
        ("[K:C clef=treble-8] c", [60]),
    ],
)
def test_abc_pitches(body, pitches):
    assert abc(body).pitch.tolist() == pitches


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("C>D E/<F/", [(0, 1.5, 60), (1.5, 0.5, 62), (2, 0.25, 64), (2.25, 0.75, 65)]),
        ("(3:2:2C2D z E3/2", [(0, 1.3333, 60), (1.3333, 0.6667, 62), (3, 1.5, 64)]),
        ("[C-E]2 [CG]2", [(0, 2, 64), (0, 4, 60), (2, 2, 67)]),
        ("Z2 | C4 & E2 G2 |", [(8, 2, 64), (8, 4, 60), (10, 2, 67)]),
        (
            "[V:1] C4|\n[V:2] C,4|\nV:1\nD4|\nV:2\nD,4|",
            [(0, 4, 48), (0, 4, 60), (4, 4, 50), (4, 4, 62)],
        ),
    ],
)
def test_abc_rhythm(body, expected):
    assert rows(abc(body)) == expected


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ("|:C|1 D:|2 E||F:|", "CDCEFF"),
        ("C::D:|", "CCDD"),
        ("|:C|[1,2 D:|[3 E|]", "CDCDCE"),
        ("C !fine!|D !D.C.!|]", "CDC"),
        ("C|\n\nA note on the tune", "C"),
    ],
)
def test_abc_repeats(body, played):
    assert letters(abc(body)) == played


def test_abc_parts_are_played_in_the_header_order():
    assert letters(abc("P:A\nC|\nP:B\nD:|", header="P:(AB)2A\nK:C")) == "CDDCDDC"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_many_abc_tunes_as_people_save_them(encoding, newline):
    text = "L:1/2\n\nX:1\nT:Café\nK:Em\nF\n\nX:2\nT:Two\nM:6/8\nQ:3/8=60\nK:C\nF\n"
    first, second = parse_scores(text.replace("\n", newline).encode(encoding), "tunes.ABC")
    assert (first.title, str(first.key), rows(first)) == ("Café", "E minor", [(0, 2, 66)])
    assert (str(second.meter), second.tempo_bpm, rows(second)) == ("6/8", 90, [(0, 2, 65)])


def kern(text):
    return parse(text.replace(" | ", "\t").replace("; ", "\n"))


def test_kern_spines_split_and_join():
    score = kern(
        "**kern | **dynam; *M2/4 | *; *^ | *; "
        ". | 8qd | .; [2C | 4.e 4.g | p; . | 8r | .; *v | *v | *; "
        "= | =; 4C] | .; 12cc# | .; *- | *-"
    )
    assert rows(score) == [(0, 1.5, 64), (0, 1.5, 67), (0, 3, 48), (3, 0.3333, 73)]


def test_kern_repeats_by_barline_or_by_section_list():
    assert letters(kern("**kern; 1c; =:|!|:; 1d; =:|!; *-")) == "CCDD"
    listed = "**kern; *>[A,A1,A,A2]; *>norep[A,A2]; *>A; 1c; =; *>A1; 1d; =:|!; *>A2; 1e; ==; *-"
    assert letters(kern(listed)) == "CDCE"


@pytest.mark.parametrize("name", ["palestrina/Agnus_01.krn", "palestrina/Kyrie_25.krn"])
def test_kern_agrees_with_music21(name):
    theirs = music21.converter.parse(corpus_folder() / name, forceSource=True).stripTies()
    assert rounded(read_score(corpus_folder() / name).notes()) == rounded(music21_notes(theirs))
