import io
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner

from musiclib import MusiclibError, read_score, read_scores
from musiclib.cli.convert import convert
from musiclib.convert import file_bytes
from musiclib.limits import PAGE_LIMITS
from musiclib.score.io.read import parse_scores
from tests.notation import letters, musicxml, note, parse


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def piece(letter, suffix):
    return file_bytes(replace(parse(musicxml([note(letter)])), title=""), suffix)


CLASS = zipped(
    {
        "class/10 Zoë.mxl": piece("E", ".mxl"),
        "class/2 Ann.MID": piece("C", ".mid"),
        "class/3 bad.xml": "<score-partwise>",
        "class/4 Bo.zip": zipped({"tune.abc": "X:1\nK:C\nD|"}),
        "class/notes.txt": "K: is for key",
        "__MACOSX/class/._2 Ann.MID": "junk",
    }
)


def test_a_class_zip_gives_every_score_and_names_the_bad_one(tmp_path):
    (tmp_path / "class.zip").write_bytes(CLASS)
    for _ in range(2):  # a cache must not hide the fault
        errors = []
        scores = read_scores(tmp_path, on_error=errors.append)
        assert [(each.title, letters(each)) for each in scores] == [
            ("2 Ann", "C"),
            ("tune", "D"),
            ("10 Zoë", "E"),
        ]
        assert [str(each).startswith("class/3 bad.xml in ") for each in errors] == [True]


def test_convert_counts_a_faulty_piece_and_keeps_its_input(tmp_path):
    (source := tmp_path / "class.mid").write_bytes(CLASS)
    CliRunner().invoke(convert, [str(source), str(tmp_path / "out.mid"), "--piece", "3"])
    assert letters(read_score(tmp_path / "out.mid")) == "D"
    assert isinstance(CliRunner().invoke(convert, [str(source)] * 2).exception, MusiclibError)
    assert source.read_bytes() == CLASS


def test_an_opus_gives_its_movements_in_its_own_order():
    def opus(*links):
        return '<opus xmlns:x="http://www.w3.org/1999/xlink">{}</opus>'.format("".join(links))

    content = zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="o/all.xml"/></container>',
            "o/all.xml": opus('<score x:href="z%201.xml"/>', '<opus-link x:href="more.xml"/>'),
            "o/more.xml": opus('<score x:href="../a.xml"/>', '<opus-link x:href="all.xml"/>'),
            "a.xml": musicxml([note("D")]),
            "o/z 1.xml": musicxml([note("C")]),
        }
    )
    assert [letters(each) for each in parse_scores(content, "opus.mxl")] == ["C", "D"]


def test_the_limits_are_for_the_whole_archive():
    content = zipped({f"{n}.abc": "X:1\nK:C\n" + "C" * 60 for n in range(3)})
    for limits in (replace(PAGE_LIMITS, notes=150), replace(PAGE_LIMITS, score_bytes=500)):
        with pytest.raises(MusiclibError, match="limit"):
            parse_scores(zipped({"a.zip": content, "b.zip": content}), "a.zip", limits=limits)
