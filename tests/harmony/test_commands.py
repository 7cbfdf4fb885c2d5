import json

import pytest
from click.testing import CliRunner

from musiclib import read_score
from musiclib.cli import main
from musiclib.convert import write_score
from musiclib.harmony.storage import load_embedding


def harmony(*arguments):
    return CliRunner().invoke(main, ["harmony", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(cadences, tmp_path):
    (tmp_path / "scores").mkdir()
    write_score(cadences[0], tmp_path / "scores" / "cadences.mid", polyphonic=True)
    return tmp_path / "scores"


def test_train_on_a_folder_then_report(folder, tmp_path):
    saved = tmp_path / "mine.npz"
    options = ["--size", 16, "--window", 2, "--vocabulary", 30, "--epochs", 5, "--seed", 7]
    assert harmony("train", folder, "-o", saved, *options).exit_code == 0
    embedding = load_embedding(saved)
    assert embedding.vectors.shape == (30, 16)
    assert (embedding.settings.window, embedding.settings.seed, embedding.pieces) == (2, 7, 1)
    report = json.loads(harmony("report", "-e", saved, "--json").stdout)
    assert list(report["results"]) == [
        *("Yours", "Ours", "Paper’s settings", "Shuffled within pieces", "Shuffled slices"),
        *("Note overlap", "Note overlap + fifths"),
    ]


def test_the_report_states_each_finding_with_its_controls():
    text = " ".join(harmony("report").stdout.split())
    assert "Chuan, Agres and Herremans (2018)" in text
    assert "in 12 of the 12 major keys. Vectors trained on beats shuffled within each piece" in text
    assert "which slices share a piece, and nothing about progressions" in text
    assert "Note overlap ties in 12, and with 1% of each note's fifth added it passes in 12" in text
    assert "of the new pitch classes are in" in text


def test_training_makes_a_control_and_draws_no_bar_in_a_log(folder, tmp_path):
    result = harmony("train", folder, "-o", tmp_path / "control.npz", "--shuffled-within")
    assert load_embedding(tmp_path / "control.npz").settings.shuffled == "within"
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train -o a.mid b.mid", "another kind of file"),
        ("train -o a.mid a.mid", "one of the inputs"),
        ("train -o a.mid .", "one of the inputs"),
        ("export -o a.mid", "another kind of file"),
        ("export -e mine.npz -o ./mine.npz", "one of the inputs"),
        ("replace a.mid -o ./a.mid", "one of the inputs"),
        ("replace a.mid -e mine.npz -o mine.npz", "one of the inputs"),
        ("replace a.mid -o mine.npz", "mine.npz"),
    ],
)
def test_other_work_is_never_overwritten(arguments, cause, tmp_path, monkeypatch):
    """No file here can be read, so the cause also shows that the output is checked first."""
    monkeypatch.chdir(tmp_path)
    for name in ("a.mid", "b.mid", "mine.npz"):
        (tmp_path / name).write_text("precious")
    result = harmony(*arguments.split())
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"] * 3


def test_export_writes_word2vec_text(tmp_path):
    assert harmony("export", "-o", tmp_path / "vectors.txt").exit_code == 0
    header, *rows = (tmp_path / "vectors.txt").read_text().splitlines()
    assert header.split() == [str(len(rows)), str(len(rows[0].split()) - 1)]
    assert sum(row.startswith("0.4.7 ") for row in rows) == 1


def test_replace_writes_other_chords_in_the_same_rhythm(folder, tmp_path):
    result = harmony("replace", folder / "cadences.mid", "-o", tmp_path / "new.mid")
    old, new = read_score(folder / "cadences.mid"), read_score(tmp_path / "new.mid")
    assert "against 100% before" in result.stdout
    assert set(new.onset_quarters) == set(old.onset_quarters)
    assert new.notes() != old.notes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "-o", "nowhere/vectors.txt"], "cannot be written"),
        (["export", "-e", "missing.npz", "-o", "vectors.txt"], "cannot be read"),
        (["train", "-o", "nowhere/mine.npz"], "folder does not exist"),
        (["train", "-o", "mine.npz", "--window", 0], "window must be"),
        (["train", "-o", "mine.npz", "polkas"], "polkas"),
    ],
)
def test_bad_input_gets_one_sentence(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = harmony(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
