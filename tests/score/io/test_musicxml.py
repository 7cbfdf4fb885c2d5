import io
import json
import zipfile
from pathlib import Path

import pytest

from benchmarks.oracles import music21_reading, rounded
from musiclib import read_score, read_scores
from tests.notation import (
    END,
    START,
    backup,
    ending,
    letters,
    musicxml,
    note,
    parse,
    rows,
    sound,
    tie,
    words,
)

EXPECTED = json.loads((Path(__file__).parents[2] / "cases/expected.json").read_bytes())
C, D, E, F, G = map(note, "CDEFG")
THREE_FOUR = "<time><beats>3</beats><beat-type>4</beat-type></time>"
SEGNO, CODA = (
    f"<direction><direction-type><{sign}/></direction-type></direction>"
    for sign in ("segno", "coda")
)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "notes" in EXPECTED[name]])
def test_cases_that_break_other_tools(cases, name):
    assert rows(read_score(cases / name)) == sorted(map(tuple, EXPECTED[name]["notes"]))


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([C, START + D + END.replace("/>", ' times="3"/>'), E], "CDDDE"),
        ([START + C, START + D + END, E + END], "CDDECDDE"),
        ([START + C, D], "CD"),
        ([C, ending(1) + D + END, E], "CDCE"),
        ([C, ending(1) + D + ending(1, "discontinue"), E + END, ending(2) + F], "CDECF"),
        ([C, ending("1, 3") + D + END, ending(2) + E + END, ending(4) + F], "CDCECDCF"),
        ([C, ending("") + D + END, ending("") + E], "CDCE"),
        ([C, ending(1) + D + END, ending(2) + START + E, F + END], "CDCEFEF"),
        ([C, ending(1) + D + END, ending(2) + E, F + ending(2, "stop"), G + END], "CDCEFGG"),
        ([C, ending(2) + D, E], "CDE"),
        ([C + sound(fine="yes"), D + sound(dacapo="yes")], "CDC"),
        ([C + END + words("Fine"), D + END + words("D.C. al Fine")], "CCDDC"),
        ([C + words("Fine"), D + words("Da Capo"), E], "CDCE"),
        ([C, ending(1) + D + END, ending(2) + E + words("Fine"), F + words("D.C.")], "CDCEFCE"),
        ([C, ending(1) + D + words("D.C."), ending(2) + E], "CDCE"),
        (
            [C, sound(segno=1) + D + sound(tocoda=1), E + sound(dalsegno=1), sound(coda=1) + F],
            "CDEDF",
        ),
        ([C, SEGNO + D + CODA, E + words("D.S. al Coda"), CODA + START + F + END], "CDEDFF"),
        ([C + words("To Coda"), D + words("Fine"), E + words("D.C. al Fine")], "CDECD"),
        (
            [C + END.replace("/>", ' after-jump="yes"/>') + words("Fine"), D + words("D.C.")],
            "CCDCC",
        ),
        ([C, D + words("D.S.")], "CD"),
        ([C + words("dim. sin al fine"), D + words("m.d. sopra")], "CD"),
    ],
)
def test_repeats_and_jumps_are_unfolded(bars, played):
    assert letters(parse(musicxml(bars))) == played


def test_a_tie_reaches_into_either_ending():
    held = note("C", 4, tie("stop"))
    bars = [note("C", 4, tie("start")), ending(1) + held + END, ending(2) + held]
    assert rows(parse(musicxml(bars))) == [(0, 8, 60), (8, 8, 60)]


def test_a_tie_out_of_a_repeat_does_not_swallow_its_first_note():
    bars = [C, note("C", 4, tie("start")) + END, note("C", 4, tie("stop"))]
    assert rows(parse(musicxml(bars))) == [(0, 4, 60), (4, 4, 60), (8, 4, 60), (12, 8, 60)]


def test_a_broken_chord_is_tied_across_its_other_notes():
    bars = [note("C", 1, tie("start")) + note("E", 1) + note("C", 2, tie("stop"))]
    assert rows(parse(musicxml(bars))) == [(0, 4, 60), (1, 1, 64)]


def test_parts_stay_together_through_short_and_overfull_bars():
    whole_bar_rest = '<note><rest measure="yes"/><duration>3</duration></note>'
    top, bass = (
        [note("G", 1), note("C", 5), note("D", 3)],
        [whole_bar_rest, note("C3", 2), note("D3", 3)],
    )
    score = parse(musicxml(top, bass, attributes=THREE_FOUR))
    assert rows(score) == [(0, 1, 67), (1, 2, 48), (1, 5, 60), (6, 3, 50), (6, 3, 62)]
    assert score.pickup_quarters == 1
    assert score.bar_starts_quarters().tolist() == [-2, 1, 4, 6]


def test_a_bar_split_at_a_repeat_keeps_the_barlines_in_step():
    score = parse(musicxml([note("G", 1), note("C", 3), note("D", 2) + END], attributes=THREE_FOUR))
    assert score.bar_starts_quarters().tolist() == [-2, 1, 4, 7, 10]


def test_a_part_in_its_own_meter_shares_the_barlines():
    nine_eight = "<attributes><time><beats>9</beats><beat-type>8</beat-type></time></attributes>"
    voice = [f"<attributes>{THREE_FOUR}</attributes>" + note("G", 6)]
    piano = [nine_eight + note("C", 3) + note("D", 6) + backup(6) + note("C3", 9)]
    score = parse(musicxml(voice, piano, divisions=2))
    assert rows(score) == [(0, 1, 60), (0, 3, 48), (0, 3, 67), (1, 2, 62)]


def test_rounded_tuplets_come_out_exact():
    ratio = "<actual-notes>7</actual-notes><normal-notes>4</normal-notes>"
    run = note("C", 69, f"<type>16th</type><time-modification>{ratio}</time-modification>") * 7
    score = parse(musicxml([run + backup(483) + note("C3", 480), note("D", 480)], divisions=480))
    assert rows(score)[1:3] == [(0, 1, 48), (0.1429, 0.1429, 60)]
    assert rows(score)[-1] == (1, 1, 62)


def test_cue_notes_take_time_but_do_not_sound():
    assert rows(parse(musicxml([note("C", 2, "<cue/>") + note("D", 2)]))) == [(2, 2, 62)]


@pytest.mark.parametrize(("fretted", "played"), [("C", "C"), ("E", "CE")])
def test_tablature_is_left_out_only_where_it_doubles_a_staff(fretted, played):
    clefs = '<clef number="1"><sign>G</sign></clef><clef number="2"><sign>TAB</sign></clef>'
    bar = C + backup(4) + note(fretted, 4, "<staff>2</staff>")
    assert letters(parse(musicxml([bar], attributes=clefs))) == played


def test_staves_are_listed_from_the_top():
    clefs = '<clef number="1"><sign>G</sign></clef><clef number="2"><sign>F</sign></clef>'
    score = parse(musicxml([note("C3", 4, "<staff>2</staff>"), C], attributes=clefs))
    assert score.part_names == ("Part 1, staff 1", "Part 1, staff 2")
    assert score.only_part(0).pitch.tolist() == [60]


def test_a_repeat_returns_to_the_earlier_tempo():
    score = parse(musicxml([sound(tempo=60) + C, sound(tempo=120) + D + END]))
    assert score.seconds(score.onset_quarters).tolist() == [0, 4, 6, 10]


def test_timewise_scores():
    bars = "".join(
        f'<measure><part id="a">{top}</part><part id="b">{bass}</part></measure>'
        for top, bass in [(C, note("C3")), (D, note("D3"))]
    )
    score = parse(f"<score-timewise>{bars}</score-timewise>")
    assert rows(score) == [(0, 4, 48), (0, 4, 60), (4, 4, 50), (4, 4, 62)]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1", "windows-1252", "Shift_JIS"])
def test_any_declared_encoding(encoding):
    title = "さくら" if encoding == "Shift_JIS" else "Café"
    text = musicxml([C], head=f"<movement-title>{title}</movement-title>")
    assert (
        parse(f'<?xml version="1.0" encoding="{encoding}"?>{text}'.encode(encoding)).title == title
    )


def test_the_content_decides_the_format(tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("__MACOSX/._song.xml", "junk")
        file.writestr("song.xml", musicxml([C]))
    (tmp_path / "SONG.XML").write_bytes(archive.getvalue())
    score = read_score(tmp_path / "SONG.XML")
    assert (score.title, rows(score)) == ("SONG", [(0, 4, 60)])


@pytest.mark.parametrize(
    "pattern",
    ["scores/wtc/0[1-6]*", "musicxml/suite/[27][23][a-f]-*", "scores/lieder/Schubert*/10_Tr*"],
)
def test_agrees_with_music21(data, pattern):
    files = sorted(data.glob(pattern))
    assert files
    for file in files:
        theirs = music21_reading(file).played_by_marks
        assert rounded(read_score(file).notes()) == rounded(theirs), file


def test_divisions_given_after_the_first_note():
    late = "<attributes><divisions>8</divisions></attributes>"
    text = f'<score-partwise><part id="a"><measure>{C}{late}{D}</measure></part></score-partwise>'
    assert rows(parse(text)) == [(0, 0.5, 60), (0.5, 0.5, 62)]


def test_every_exporter_is_read(data):
    errors = []
    scores = read_scores([data / "musicxml"], on_error=errors.append)
    other = [str(error) for error in errors if "no pitched notes" not in str(error)]
    assert len(scores) >= 160
    assert len(other) == 1
    assert "32ad-Notations5" in other[0]


def test_a_negative_duration_in_a_nested_tuplet(data):
    assert (
        read_score(data / "scores/piano/asap/Schumann-Kreisleriana-3.mxl").duration_quarters.min()
        > 0
    )


def written_by(software, bar):
    head = f"<identification><encoding><software>{software}</software></encoding></identification>"
    return letters(parse(musicxml([bar, G], head=head)))


def test_small_notes_are_played_where_cue_means_only_small():
    chord = note("C", 4, "<cue/>") + note("E", 4, "<chord/>")
    bar_rest = "<note><rest/><duration>4</duration></note>" + backup(4)
    assert written_by("MuseScore 2.3.2", chord) == written_by("MuseScore 3.4.2", chord) == "CEG"
    assert written_by("MuseScore 2.3.2", chord.replace("<note>", '<note print-object="no">')) == "G"
    assert written_by("MuseScore 2.3.2", bar_rest + chord) == "G"
    assert written_by("MuseScore 4.5", chord) == "EG"


def test_chopins_harp_study_has_its_small_notes(data):
    assert len(read_score(data / "scores/piano/asap/Chopin-Etudes_op_25-1.mxl")) > 2190


def test_a_syllable_is_sung_until_a_rest():
    word = "<lyric><syllabic>single</syllabic><text>ah</text></lyric>"
    bars = [note("C", 1) + note("D", 1, word) + note("E", 1) + note("z", 1), F]
    assert parse(musicxml(bars)).sung.tolist() == [False, True, True, False]


def test_a_dynamic_typed_as_a_lyric_is_not_sung():
    assert not parse(musicxml([note("C", 4, "<lyric><text>sf</text></lyric>")])).sung.any()


def test_dynamics_hold_until_the_next_mark_and_return_with_a_repeat():
    def mark(name):
        return words("").replace("<words></words>", f"<dynamics><{name}/></dynamics>")

    bars = [mark("p") + C, mark("sfz") + D, mark("ff") + E + END]
    assert parse(musicxml(bars)).velocity.tolist() == [49, 49, 112] * 2


def test_a_transposing_part_is_spelled_as_it_sounds():
    in_b_flat = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    score = parse(musicxml([F], attributes=f"<key><fifths>0</fifths></key>{in_b_flat}"))
    assert (score.spelling.tolist(), score.key_signatures[0].sharps) == ([-3], -2)


def test_bars_are_whole_across_the_chunks_of_a_long_file():
    names = ["CDEFGAB"[index * index % 7] for index in range(3000)]
    score = parse(musicxml(*[[note(name) for name in names]] * 2))
    assert [letters(score.only_part(part)) for part in (0, 1)] == ["".join(names)] * 2
