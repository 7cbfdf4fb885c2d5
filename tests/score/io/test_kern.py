import music21
import pytest

from benchmarks.oracles import music21_notes, rounded
from musiclib import MusiclibError, read_score
from musiclib.corpus.builtin import corpus_folder
from musiclib.score.io.read import parse_scores
from tests.notation import letters, parse, rows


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


@pytest.mark.parametrize(
    ("record", "key", "mode"),
    [
        ("*d:dor", "D minor", "dorian"),
        ("*G:mix", "G major", "mixolydian"),
        ("*E:phr", "E minor", "phrygian"),
    ],
)
def test_modal_key_records(record, key, mode):
    score = kern(f"**kern; *k[]; {record}; 1c; *-")
    assert (str(score.key), score.key_signatures[0].mode) == (key, mode)


def test_titles_words_dynamics_and_spelling():
    score = kern(
        "!!!OTL: Ach G&ouml;tt; **kern | **text | **dynam; "
        "4c | . | p; 4d- | Ky- | .; 4e | . | f; 4f | -rie | .; 4r | . | .; 4g | . | .; *- | *- | *-"
    )
    assert score.title == "Ach Gött"
    assert score.sung.tolist() == [False, True, True, True, False]
    assert (score.velocity.tolist(), score.spelling[1]) == ([49, 49, 96, 96, 96], -5)


def test_a_faulty_piece_does_not_cost_the_next():
    errors = []
    text = b"**kern\n4c\t4d\n*-\n**kern\n4e\n*-\n"
    assert [letters(each) for each in parse_scores(text, "a", on_error=errors.append)] == ["E"]
    assert len(errors) == 1


_DUET = [["**kern", "**kern"], ['*I"Bass', "*"], ["2C", "4c"], [".", "4d"], ["*-", "*-"]]


@pytest.mark.parametrize(
    "saved",
    [
        "{} ".format,
        "  {}".format,
        "{}\t".format,
        lambda cell: '"{}"'.format(cell.replace('"', '""')),
    ],
    ids=["padded", "indented", "empty cells", "quoted"],
)
def test_kern_from_an_editor_or_a_spreadsheet(saved):
    score = parse("\n".join("\t".join(map(saved, line)) for line in _DUET))
    assert rows(score) == [(0, 1, 60), (0, 2, 48), (1, 1, 62)]
    assert score.part_names == ("Spine 2", "Bass")


@pytest.mark.parametrize("separator", ["    ", ",", ";"])
def test_kern_that_has_lost_its_tabs_says_so(separator):
    with pytest.raises(MusiclibError, match="not separated by tabs"):
        parse("\n".join(map(separator.join, _DUET)))
