from dataclasses import replace

import music21
import pytest

from musiclib import MusiclibError
from musiclib.limits import PAGE_LIMITS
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


@pytest.mark.parametrize(
    "body",
    [
        "CD|EF|]\nSent from my iPhone",
        "CD|EF|]\n\n-- \nFred Bede | fred@example.org | 0123 456\nL: Leeds",
        "CD|EF|]\n\nFOLK CLUB | BACK BAR",
        "CD|EF|]\n\nJohn Smith | Chairman | Folk Club |",
        "CD|EF|] (play it twice)",
        "CD|EF|] end",
        "Chorus: CD|EF|]",
        "CD|\nA slower tempo here\nEF|]",
        "CD|\n\nSecond part\n\nEF|]",
        "CD|\n%%begintext\nA bad cafe\n\nGAB|\n%%endtext\nEF|]",
        "„Am“CD|”G”EF|]",
        "CD|\nhttps://example.org/abc\nEF|]",
        "kCkD|EF|]",
        "CD|\nT:Second part\nK:C\nEF|]",
    ],
)
def test_only_the_music_in_pasted_text_is_played(body):
    [score] = parse_scores(f"Dear Bea, a face\n\nX:1\nT:t\nL:1/4\nK:C\n{body}\n".encode(), "mail")
    assert letters(score) == "CDEF"


def test_a_tune_quoted_in_a_reply():
    assert rows(parse("> X:1\n> L:1/4\n> K:C\n> CD|\n")) == [(0, 1, 60), (1, 1, 62)]


@pytest.mark.parametrize(
    ("field", "sharps"),
    [
        *[(each, 2) for each in ("d", "D nm=Flute", "D middle=d", "D m=d", "b minor", "Edor")],
        *[(each, -2) for each in ("B♭", "bb", "B flat major", "Gm clef=bass", "g Minor")],
        *[(each, 3) for each in ("F♯m", "F# min", "f#m", "E Mixolydian")],
        *[(each, 0) for each in ("bass", "clef=alto", "alto", "", "none", "Am", "C name=Bass")],
    ],
)
def test_key_fields(field, sharps):
    expected = music21.key.KeySignature(sharps).asKey().pitches
    assert set(abc("CDEFGAB|", f"K:{field}").pitch % 12) == {each.pitchClass for each in expected}


@pytest.mark.parametrize(
    "text",
    [
        "T:One\nK:C\nC|\nT:Two\nK:C\nD|",
        "X:1\nT:One\nK:C\nC|\n\nT:Two\nR:reel\nK:C\nD|",
        "M:4/4\nL:1/8\nK:C\nC|]\n\nM:3/4\nL:1/8\nK:C\nD|]",
        "X:1\nK:C\nC|\nX:1\nK:C\nD|",
    ],
)
def test_tunes_are_told_apart(text):
    assert [letters(each) for each in parse_scores(text.encode(), "a")] == ["C", "D"]


@pytest.mark.parametrize("tune", ["K:C\nC/0|", "T:No key\nCDE|", "P:(A99)99\nK:C\nC|"])
def test_a_bad_tune_is_named_and_the_rest_go_on(tune):
    book, errors = f"X:1\nK:C\nC|\n\nX:2\n{tune}\n\nX:3\nK:C\nD|".encode(), []
    assert list(map(letters, parse_scores(book, "book", on_error=errors.append))) == ["C", "D"]
    assert ["line" in str(error) for error in errors] == [True]
    with pytest.warns(UserWarning, match="book cannot be read"):
        assert len(parse_scores(book, "book")) == 2


@pytest.mark.parametrize(
    ("order", "body", "played"),
    [
        ("", "C|]D|E:|", "CDEDE"),
        ("", "|:C||D:|", "CDCD"),
        ("", "C||[1 D:|[2 E|]", "CDCE"),
        ("", "|:C| :|D|", "CCD"),
        ("", "|:C|\n:|D: |", "CCDD"),
        ("", "|:C:||:D:|", "CCDD"),
        ("", "C[|]D:|", "CDCD"),
        ("", "|:C|D|\nE|] D.C. al Fine", "CDECDE"),
        ("P:AAB (then stop)", "P:A\nC|\nP:Air\nD|\nP:B (slow)\nE|", "CDCDE"),
        ("P:BAND ONLY", "P:A\nC|\nP:B\nD|", "CD"),
        ("P:BA", "V:1\nP:A\nC|\nP:B\nD|\nV:2\nP:A\nE|\nP:B\nF|", "DFCE"),
        ("", "P:A\nC|\nP:B\nV:1\nD|\nV:2\nG|", "CDG"),
        ("", "C|D|\nV:2\nG|A|", "CGDA"),
        ("P:AB", "P:A\nV:1\nC|\nV:2\nG|\nP:B\nV:1\nD|\nV:3\nA|", "CGDA"),
    ],
)
def test_form(order, body, played):
    assert letters(abc(body, f"{order}\nM:1/4\nL:1/4\nK:C".strip())) == played


def test_a_clef_ends_an_octave_clef_but_not_a_transposition():
    assert abc("C[K:bass]C", "K:C treble-8 transpose=2").pitch.tolist() == [50, 62]


def test_accidentals_reach_as_far_as_the_file_says():
    assert abc("^C c C", "%%propagate-accidentals octave\nK:C").pitch.tolist() == [61, 72, 61]


def test_words_mark_the_sung_notes():
    score = abc("C D|\nE F G A|[Bd] c z d|\nw: * la-la_ | la\nC|")
    assert "".join("-x"[each] for each in score.sung.tolist()) == "---xxxxx---"


def test_bars_do_not_count_as_notes():
    limits = replace(PAGE_LIMITS, notes=100)
    assert len(parse_scores(b"X:1\nK:C\n" + b"CD|z2|" * 50, "a", limits=limits)[0]) == 100
    with pytest.raises(MusiclibError, match="100 bars"):
        parse_scores(b"X:1\nK:C\nC|Z999|Z999|", "a", limits=limits)


@pytest.mark.parametrize(
    ("charset", "title"),
    [("windows-1251", "Калинка"), ("iso-8859-2", "Łączka"), ("Shift_JIS", "ソーラン節")],
)
def test_a_declared_code_page_is_used_unless_the_file_is_unicode(charset, title):
    text = f"%%abc-charset {charset}\nX:1\nT:{title}\nK:C\nCDE|"
    assert [parse(text.encode(each)).title for each in (charset, "utf-8")] == [title] * 2


def test_an_unknown_code_page_does_not_stop_the_reading():
    assert parse("%%abc-charset klingon\nT:Café\nK:C\nC|".encode("cp1252")).title == "Café"
