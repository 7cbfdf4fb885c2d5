import json
import shutil
import subprocess
import sys

import pretty_midi
import pytest
from click.testing import CliRunner

from musiclib.cli import main
from musiclib.corpus.builtin import builtin_set, corpus_folder
from musiclib.generation.compose import generate
from musiclib.score.io.read import read_score
from musiclib.score.melody import melody


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    for number in (253, 254, 255):
        shutil.copy(corpus_folder() / f"bach/bwv{number}.mxl", tmp_path)
    return tmp_path


@pytest.mark.parametrize("suffix", [".mid", ".musicxml", ".png"])
def test_the_command_with_no_options_writes_the_tune_of_the_python_call(tmp_path, suffix):
    assert run("generate", "-o", tmp_path / f"tune{suffix}").exit_code == 0
    assert read_score(tmp_path / f"tune{suffix}").notes() == generate(builtin_set()).notes()


def test_every_option_reaches_the_file(folder):
    (folder / "broken.mid").write_bytes(b"MThd")
    options = "--model plain --order 5 --bars 6 --meter 3/4 --key Em --tempo 120 --max-copy 6"
    result = run(
        "generate", folder, *options.split(), "--instrument", "flute", "-o", folder / "x.mid"
    )
    assert "broken.mid" in result.stderr
    assert "6 bars of 3/4 in E minor" in result.stdout
    midi = pretty_midi.PrettyMIDI(str(folder / "x.mid"))
    assert midi.time_signature_changes[0].numerator == 3
    assert midi.get_end_time() == pytest.approx(9)
    assert (midi.instruments[0].program, midi.instruments[0].notes[-1].pitch % 12) == (73, 4)


def test_polyphonic_pictures_hold_four_voices(folder):
    run("generate", folder, "--polyphonic", "-o", folder / "chords.png")
    assert sum(read_score(folder / "chords.png").onset_quarters == 0) == 4


def test_a_tune_continues_from_typed_notes_or_a_file(folder):
    run("generate", "--continue", "D4 F# A:2", "--bars", 3, "-o", folder / "a.mid")
    run("generate", "--continue", folder / "a.mid", "-o", folder / "b.mid")
    first, second = (read_score(folder / name).notes() for name in ("a.mid", "b.mid"))
    assert first[:3] == [(0, 1, 62), (1, 1, 66), (2, 2, 69)]
    assert second[: len(first)] == first != second


def test_some_bars_of_a_file_are_written_anew(tmp_path):
    run(
        "generate", "nursery", "--bars", 8, "--meter", "3/4", "--key", "F", "-o", tmp_path / "a.mxl"
    )
    run("generate", "jigs", "--vary", tmp_path / "a.mxl", "--redo", "3-4", "-o", tmp_path / "b.mxl")
    old, new = (read_score(tmp_path / name) for name in ("a.mxl", "b.mxl"))
    changed = {
        (onset - old.pickup_quarters) // 3 + 1 for onset, *_ in {*old.notes()} ^ {*new.notes()}
    }
    assert changed in ({3}, {4}, {3, 4})
    assert (new.meter, new.key) == (old.meter, old.key)


@pytest.mark.parametrize(
    "arguments", ["{file}", "{folder}", "jigs --continue {file}", "jigs --vary {file} --redo 1"]
)
def test_an_input_is_never_overwritten(folder, arguments):
    file = folder / "bwv253.mxl"
    before = file.read_bytes()
    result = run(
        "generate", *(w.format(file=file, folder=folder) for w in arguments.split()), "-o", file
    )
    assert (result.exit_code, file.read_bytes()) == (1, before)
    assert "one of the inputs" in result.stderr


def test_a_part_is_counted_from_one_and_pieces_without_it_are_named(folder):
    basses = [melody(read_score(each), part=3) for each in sorted(folder.iterdir())]
    (folder / "solo.abc").write_text("X:1\nT:Solo\nK:C\nCDEF")
    result = run("evaluate", folder, "--part", 4, "--model", "plain", "--strict", "--json")
    assert json.loads(result.stdout)["notes"] == sum(map(len, basses))
    assert "Solo has no part 4" in result.stderr
    run("generate", folder, "--part", 4, "-o", folder / "x.mid")
    assert read_score(folder / "x.mid").notes() == generate(basses).notes()


def test_help_loads_no_model():
    code = "import sys, musiclib.cli.generate, musiclib.cli.evaluate; exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_evaluate_prints_json(folder):
    found = json.loads(run("evaluate", folder, "--folds", 10, "--json").stdout)
    assert found["folds"] == found["pieces"] == 3
    assert found["notes"] > 100
    assert 0 < found["pitch_bits"] < found["chance_bits"]


@pytest.mark.parametrize(
    "arguments",
    [
        "--order 99",
        "--meter 3",
        "--key H",
        "--instrument kazoo",
        "--continue missing.mid",
        "--polyphonic --accompany",
        "--form 12",
        "--redo 3-4",
        "--vary missing.mid --redo 3",
        "--part 5",
        "missing.mid",
    ],
)
def test_bad_input_exits_with_one_sentence_and_keeps_the_old_file(tmp_path, arguments):
    (tmp_path / "old.mid").write_text("old")
    result = run("generate", *arguments.split(), "-o", tmp_path / "old.mid")
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert (tmp_path / "old.mid").read_text() == "old"
