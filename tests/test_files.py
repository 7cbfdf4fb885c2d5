"""Outputs behave as ``cp``'s do, and never replace an input."""

import os
import resource
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib.errors import MusiclibError
from musiclib.files import check_output, replace_file, safe_stem


@pytest.fixture
def old(tmp_path):
    (file := tmp_path / "old.mid").write_bytes(b"old content")
    return file


def unprivileged(script, folder):
    """What a script prints when permissions apply to it, as they do not to root."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    command = [*drop, sys.executable, "-c", script]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result.stdout + result.stderr


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_mode(old, mode):
    old.chmod(mode)
    replace_file(old, b"new")
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", mode)


def test_a_new_file_gets_the_usual_mode(old):
    replace_file(new := old.with_name("new"), b"new")
    assert new.stat().st_mode == old.stat().st_mode


@pytest.mark.parametrize("content", [b"new", b"new and longer content"])
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_are_written_through(old, link, content):
    link(old, other := old.with_name("link"))
    replace_file(other, content)
    assert old.read_bytes() == content
    assert other.samefile(old)


def test_a_fifo_stays_one(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    replace_file(fifo, b"new")
    assert (os.read(reader, 9), fifo.is_fifo()) == (b"new", True)
    os.close(reader)


@pytest.mark.parametrize("linked", [False, True])
def test_running_out_of_room_leaves_the_old_content(old, linked):
    if linked:
        os.link(old, old.with_name("link"))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        with pytest.raises(MusiclibError, match="cannot be written"):
            replace_file(old, bytes(1000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (old.read_bytes(), len(list(old.parent.iterdir()))) == (b"old content", 1 + linked)


def test_it_is_the_files_permission_that_counts_and_not_the_folders(old):
    script = "import musiclib.files as f; f.replace_file('old.mid', b'new')"
    old.chmod(0o444)
    assert "old.mid cannot be written: Permission denied." in unprivileged(script, old.parent)
    assert old.read_bytes() == b"old content"
    old.chmod(0o644)
    old.parent.chmod(0o555)
    assert (unprivileged(script, old.parent), old.read_bytes()) == ("", b"new")


def test_an_unreadable_folder_is_named_and_the_rest_go_on(old):
    (old.parent / "locked").mkdir(0o000)
    script = (
        "from musiclib.files import find_files; from musiclib.parallel import map_files;"
        "print(*map_files(str, find_files(['.'], ['.mid']), parallel=False))"
    )
    printed = unprivileged(script, old.parent)
    assert printed == "The folder locked cannot be read: Permission denied. old.mid\n"


@pytest.mark.parametrize("name", ["x" * 300, "missing/new", ".", "old.mid/new"])
def test_a_name_that_cannot_be_written(old, name):
    with pytest.raises(MusiclibError, match="cannot be written"):
        replace_file(old.parent / name, b"new")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_refused_as_output_by_any_name(old, link, tmp_path_factory):
    link(old, elsewhere := tmp_path_factory.mktemp("elsewhere") / "vectors.npz")
    for output in (old, elsewhere):
        for source in (old, old.parent):
            with pytest.raises(MusiclibError, match="one of the inputs"):
                check_output(output, ["chorales", "x" * 300, source])


def test_an_input_folder_may_take_a_new_file_or_replace_one_that_is_not_read(old):
    (sound := old.with_suffix(".wav")).touch()
    check_output(old.with_name("new.mid"), [old.parent])
    check_output(sound, [old.parent])
    with pytest.raises(MusiclibError):
        check_output(sound, [sound])


@pytest.mark.parametrize("title", ["हिन्दी", "เพลงชาติ", "Après un rêve (Op. 7)", "र्\u200dय"])
def test_a_download_keeps_its_title(title):
    assert safe_stem(title, "music") == title


@given(st.text(st.characters() | st.sampled_from('./\\\n":\ud800'), max_size=300))
def test_any_title_gives_a_usable_name(title):
    stem = safe_stem(title, "music")
    assert 0 < len(stem.encode()) <= 200
    assert not set(stem) & set('/\\:*?"<>|\r\n\0')
    assert stem[0] not in ".- "
