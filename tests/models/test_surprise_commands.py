import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from musiclib.cli import main
from musiclib.convert import write_score
from musiclib.corpus.builtin import builtin_set

TUNE = "X:1\nT:{}\nM:4/4\nL:1/4\nK:C\nCEGc|A z DB|cG^FG|FDC2|\n"


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("songs").mkdir()
    for number, score in enumerate(builtin_set("nursery")[:4]):
        write_score(score, f"songs/{number}.musicxml")
    Path("tune.abc").write_text(TUNE.format("Tune"))


def test_a_saved_style_stands_for_its_music_in_every_command():
    assert "4 pieces" in run("train", "songs", "-o", "style.npz").output
    for command in (
        ("surprise", "tune.abc", "--json", "--corpus"),
        ("evaluate", "--model", "plain"),
        ("generate", "-o", "new.mid", "--bars", "2"),
    ):
        direct, saved = (run(*command, path) for path in ("songs", "style.npz"))
        assert (saved.exit_code, saved.stdout) == (0, direct.stdout)


def test_json_has_a_line_a_piece_and_a_bad_file_loses_nothing():
    Path("bad.mid").write_text("no")
    Path("book.abc").write_text(TUNE.format("One") + "\n" + TUNE.format("Two"))
    result = run("surprise", "bad.mid", "book.abc", "--corpus", "songs", "--json")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    one, two = map(json.loads, result.stdout.splitlines())
    assert (one["file"], two["title"]) == ("book.abc", "Two")
    assert [(each["onset"], each["pitch"]) for each in one["notes"][4:6]] == [(4, 69), (6, 62)]
    assert one["bits"] == pytest.approx(sum(each["bits"] for each in one["notes"]) / 14)
    for each in one["notes"]:
        assert each["probability"] == pytest.approx(2 ** -each["bits"], rel=1e-5)


def test_names_stay_text_in_the_table():
    Path("=1+1.abc").write_text(TUNE.format("@हिन्दी"), "utf-8")
    result = run("surprise", "=1+1.abc", "--corpus", "songs", "--csv", "all.csv")
    assert "bits a pitch" in result.stdout
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["file"], rows[0]["title"]) == (14, "'=1+1.abc", "'@हिन्दी")


def test_each_corpus_is_ranked():
    result = run(
        "surprise", "songs/0.musicxml", "--whose", "--corpus=jigs", "--corpus=songs", "--json"
    )
    assert [each["name"] for each in json.loads(result.stdout)["styles"]] == ["songs", "jigs"]


def test_no_output_overwrites_an_input():
    run("train", "songs", "-o", "style.npz")
    Path("link.csv").symlink_to("tune.abc")
    before = {name: Path(name).read_bytes() for name in ("style.npz", "tune.abc")}
    for command, cause in [
        (("train", "style.npz", "tune.abc", "-o", "./style.npz"), "one of the inputs"),
        (("train", "songs", "-o", "tune.abc"), "must end in .npz"),
        (("surprise", "songs", "--csv", "tune.abc"), "must end in .csv"),
        (("surprise", "tune.abc", "--csv", "link.csv"), "one of the inputs"),
    ]:
        result = run(*command)
        assert (result.exit_code, cause in result.stderr) == (1, True)
    assert before == {name: Path(name).read_bytes() for name in before}
