import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import musiclib
from musiclib.cli import main
from tests.notation import rows

TUNE = "X:1\nT:Tune\nM:3/4\nL:1/4\nK:G\nD|G>A B|(3ABc [DF]|G3|]\n"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def tune(tmp_path):
    (tmp_path / "tune.abc").write_text(TUNE)
    return tmp_path / "tune.abc"


def test_notes_prints_json(tune):
    printed = json.loads(run("notes", tune, "--json").stdout)
    assert (printed["title"], printed["key"]) == ("Tune", "G major")
    assert printed["notes"][1] == {"onset": 1, "duration": 1.5, "pitch": 67}


def test_commands_say_when_a_file_holds_more(tune):
    tune.write_text(f"{TUNE}\n{TUNE}")
    assert "2 pieces" in run("notes", tune).stderr
    assert len(run("notes", tune, "--json", "--all").stdout.splitlines()) == 2
    tune.write_text(f"{TUNE}\nX:2\nK:C\nE")
    assert "2 pieces" in run("convert", tune, tune.with_suffix(".mid")).stderr
    run("convert", tune, tune.with_suffix(".mid"), "--piece", 2)
    assert musiclib.read_score(tune.with_suffix(".mid")).pitch.tolist() == [64]


@pytest.mark.parametrize("suffix", [".MID", ".musicxml", ".mxl"])
def test_convert_keeps_the_notes_and_the_key(tune, suffix):
    assert run("convert", tune, tune.with_suffix(suffix)).exit_code == 0
    assert rows(musiclib.read_score(tune.with_suffix(suffix))) == rows(musiclib.read_score(tune))


def test_an_image_is_in_c_unless_another_key_is_asked_for(tune):
    image, score = tune.with_suffix(".png"), musiclib.read_score(tune)
    run("convert", tune, image)
    assert rows(musiclib.read_score(image)) == rows(musiclib.melody(score).transposed(5))
    run("convert", tune, image, "--polyphonic", "--key", "G")
    assert rows(musiclib.read_score(image)) == rows(score)


@pytest.mark.parametrize(
    "arguments",
    [
        "notes missing.mid",
        "notes .",
        "notes",
        "convert {tune} out.pdf",
        "convert {tune} missing/out.mid",
        "convert {tune} out.mid --key H",
        "convert {tune} out.mid --part 9",
        "convert {tune} out.wav --instrument kazoo",
        "corpus download",
        "corpus download no such words",
        "dance",
    ],
)
def test_bad_input_exits_1_with_one_line(tune, arguments, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("empty"))
    result = run(*(word.format(tune=tune) for word in arguments.split()))
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert not list(folder.iterdir())


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "musiclib", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "vocals" in result.stdout
    assert "click" in result.stderr
    assert "numpy" not in result.stderr


@pytest.mark.parametrize("name", musiclib.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(musiclib, name).__doc__
