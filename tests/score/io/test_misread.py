"""Small inputs of kinds that were once refused or misread, through the command that users run."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from musiclib.cli.notes import notes

FOLDER = Path(__file__).parents[2] / "misread"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_is_read_as_its_author_meant(name):
    expected = EXPECTED[name]
    result = CliRunner().invoke(notes, [str(FOLDER / name), "--json"])
    if "error_mentions" in expected:
        assert (result.exit_code, result.stdout) == (1, "")
        assert expected["error_mentions"] in result.stderr
        return
    assert result.exit_code == 0, result.stderr
    found = json.loads(result.stdout)
    found["notes"] = sorted(list(note.values()) for note in found["notes"])
    assert all(note in found["notes"] for note in expected.get("notes_include", ()))
    for field in expected.keys() - {"about", "or_error", "notes_include"}:
        assert found[field] == (sorted(expected[field]) if field == "notes" else expected[field])


def test_a_bad_tune_is_named_and_the_others_are_printed():
    result = CliRunner().invoke(notes, [str(FOLDER / "book-one-bad-tune.abc"), "--json", "--all"])
    titles = [json.loads(line)["title"] for line in result.stdout.splitlines()]
    assert (titles, result.exit_code) == (["Tune 1", "Tune 3"], 1)
    assert "line 13, in “Tune 2”," in result.stderr
