import json

import pytest
from click.testing import CliRunner

from musiclib import builtin_set, download_scores, read_scores, search_library
from musiclib.cli import main
from musiclib.corpus.builtin import SET_SIZE, STYLE_SETS
from musiclib.corpus.catalogue import catalogue
from musiclib.corpus.download import Patience, downloaded_scores, library_folder
from tests.mirror import serve_lieder

QUICK = Patience(attempts=3, first_pause_s=0.01, silence_s=0.5)
SONGS = search_library("faure voice")[:12]


@pytest.fixture
def mirror(data, monkeypatch, tmp_path):
    with serve_lieder(data) as server:
        monkeypatch.setenv("MUSICLIB_LIBRARY_URL", server.url)
        monkeypatch.setenv("MUSICLIB_LIBRARY", str(tmp_path))
        yield server


def download(entries):
    return {done.entry: done for done in download_scores(entries, patience=QUICK)}


def files():
    return [file for file in library_folder().rglob("*") if file.is_file()]


def test_layout_version_1_keeps_its_file_names():
    (song,) = search_library("faure apres reve")
    assert (
        song.file_name
        == "lieder/faure-gabriel/3-songs-op-7-1-apres-un-reve-lc-6810863-d71a8ce6.mxl"
    )
    assert library_folder().name == "v1"
    assert len({entry.file_name for entry in catalogue()}) == len(catalogue()) == 2235


def test_a_score_saved_under_a_name_since_corrected_is_still_found(tmp_path):
    old = tmp_path / "lieder/obradors-fernando/canciones-1-la-mi-sola-lc-30888626-1ec0e9e1.mxl"
    old.parent.mkdir(parents=True)
    old.touch()
    (song,) = search_library("1ec0e9e1")
    assert song.label.startswith("Zemlinsky: Liebe Schwalbe")
    assert downloaded_scores(tmp_path) == {song: old}


@pytest.mark.parametrize("fault", ["stall", "cut", "corrupt", 403, 503])
def test_a_passing_fault_is_retried(mirror, fault):
    mirror.faults[SONGS[0].path] = [fault]
    done = download(SONGS[:1])[SONGS[0]]
    assert done.path.read_bytes() == mirror.files[SONGS[0].path].read_bytes()
    assert len(mirror.requests[SONGS[0].path]) == 2


def test_it_waits_as_long_as_a_throttling_host_asks(mirror):
    mirror.faults[SONGS[0].path] = [429]
    assert download(SONGS[:1])[SONGS[0]].error is None
    first, second = mirror.requests[SONGS[0].path]
    assert second - first >= 1


@pytest.mark.parametrize(
    ("fault", "cause"), [(404, "404"), ("cut", "connection"), ("corrupt", "hash")]
)
def test_a_lasting_fault_is_named_leaves_nothing_and_can_be_resumed(mirror, fault, cause):
    mirror.faults[SONGS[0].path] = [fault] * 3
    results = download(SONGS[:4])
    assert cause in results[SONGS[0]].error
    assert len(files()) == 3

    mirror.faults.clear()
    mirror.requests.clear()
    results[SONGS[1]].path.write_text("damaged on disk")
    assert not any(done.error for done in download(SONGS[:4]).values())
    assert set(mirror.requests) == {SONGS[0].path, SONGS[1].path}


def test_it_gives_up_on_a_host_that_keeps_failing(mirror):
    songs = search_library("schubert voice")
    mirror.faults.update({song.path: [503] * 3 for song in songs})
    assert all(done.error for done in download(songs).values())
    assert len(mirror.requests) < 20 < len(songs)


def test_commands_find_and_fetch_scores_that_can_be_read(mirror):
    found = CliRunner().invoke(
        main, ["corpus", "search", "--composer", "faure", "--limit", "3", "--json"]
    )
    ids = [json.loads(line)["id"] for line in found.stdout.splitlines()]
    fetched = CliRunner().invoke(main, ["corpus", "download", *ids])
    assert fetched.exit_code == 0
    assert (
        len(read_scores(fetched.stdout.splitlines())) == len(read_scores([library_folder()])) == 3
    )


@pytest.mark.parametrize("name", STYLE_SETS)
def test_built_in_sets_are_full(name):
    assert len({score.title for score in builtin_set(name)}) == SET_SIZE
