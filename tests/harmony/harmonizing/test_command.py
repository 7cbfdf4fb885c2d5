import pytest
from click.testing import CliRunner

from musiclib.cli import main
from musiclib.score.io.read import read_score

TUNE = "X:1\nT:Waltz\nM:3/4\nL:1/4\nK:G\nD|G2B|d2B|c B A|G2|\n"


@pytest.fixture
def harmonize(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tune.abc").write_text(TUNE)
    return lambda line: CliRunner().invoke(main, ["harmonize", *line.split()])


@pytest.mark.parametrize("output", ["out.mid", "out.musicxml"])
def test_four_parts_from_the_top_with_the_tune_first(harmonize, output):
    result = harmonize(f"tune.abc -o {output} --pin 1:3=vi")
    score = read_score(output)
    assert score.part_names == ("Soprano", "Alto", "Tenor", "Bass")
    assert score.only_part(0).notes() == read_score("tune.abc").notes()
    assert (3, 4) in [(onset, pitch % 12) for onset, _, pitch in score.only_part(3).notes()]
    assert " vi " in result.output


def test_the_input_is_never_overwritten(harmonize, tmp_path):
    harmonize("tune.abc -o tune.mid")
    before = (tmp_path / "tune.mid").read_bytes()
    assert harmonize("tune.mid -o ./tune.mid").exit_code == 1
    assert (tmp_path / "tune.mid").read_bytes() == before


@pytest.mark.parametrize("option", ["--pin V", "--pin 9=V", "--pin 1:4=V", "--pin 1=Q", "--part 3"])
def test_a_bad_option_gets_one_sentence(harmonize, tmp_path, option):
    result = harmonize(f"tune.abc -o out.mid {option}")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert not (tmp_path / "out.mid").exists()
