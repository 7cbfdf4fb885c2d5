"""Commands as processes: signals, workers that die, and outputs that fail."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA
from musiclib.parallel import map_files

MUSICLIB = [sys.executable, "-m", "musiclib"]


def job(path):
    if path == "fatal":
        os.kill(os.getpid(), signal.SIGKILL)
    if path == "slow":
        time.sleep(0.05)
    if error := {"bad": MusiclibError("bad"), "huge": MemoryError(), "bug": KeyError()}.get(path):
        raise error
    return path


def test_a_dead_worker_costs_one_file_and_the_order_is_kept():
    paths = ["slow", "fatal", *map(str, range(40)), "fatal", "fatal", "bad", "huge", "last"]
    results = list(map_files(job, paths))
    assert [each for each in results if isinstance(each, str)] == ["slow", *paths[2:42], "last"]
    assert "fatal was not finished" in str(results[1])
    assert "more memory" in str(results[-2])


def test_a_fault_in_a_job_is_raised():
    with pytest.raises(KeyError):
        list(map_files(job, ["fine", "bug"]))


def test_workers_that_are_spawned_as_on_macos_and_windows(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import multiprocessing, sys; from musiclib.parallel import map_files\n"
        "if __name__ == '__main__' or sys.argv[1:]:\n"
        "    multiprocessing.set_start_method('spawn', force=True)\n"
        "    print(*map_files(str.upper, 'abc'))"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "A B C\n"
    unguarded = subprocess.run([sys.executable, script, "1"], capture_output=True, text=True)
    assert "__main__" in unguarded.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "kill", "kill -9"],
)
def test_a_signal_ends_a_batch_and_its_workers(send, number):
    with subprocess.Popen(
        [*MUSICLIB, "vocals", *[PACKAGE_DATA / "vocal_example.mp3"] * 500],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            send(process.pid, number)
            _, errors = process.communicate(timeout=20)  # A live worker would hold the pipes open.
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, errors) == (-number, b"")


@pytest.mark.parametrize("arguments", ["--help", "corpus search"])
def test_a_full_disk_gets_one_sentence(arguments):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        result = subprocess.run(
            [*MUSICLIB, *arguments.split()], stdout=full, stderr=subprocess.PIPE
        )
    assert result.stderr == b"The output cannot be written: No space left on device.\n"
    assert result.returncode == 1


def test_a_closed_pipe_ends_a_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*MUSICLIB, "corpus", "search"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""


def test_redirected_output_is_utf_8_whatever_the_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*MUSICLIB, "corpus", "search", "dvorak"], env=environment)
    assert "Dvořák" in printed.decode()


@pytest.mark.parametrize("terminal", [True, False])
def test_a_progress_bar_is_drawn_only_on_a_terminal(terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    list(map_files(job, ["slow"] * 13, progress=True, parallel=False))
    assert ("13/13" in capsys.readouterr().err) == terminal


@pytest.mark.parametrize(
    ("option", "variable", "folder", "address"),
    [
        ("", "", "", "127.0.0.1"),
        ("--server.address=127.0.0.2", "", "", "127.0.0.2"),
        ("", "127.0.0.3", "", "127.0.0.3"),
        ("", "", "home", "127.0.0.4"),
        ("", "", ".", "127.0.0.4"),
    ],
)
def test_the_app_is_for_this_machine_unless_asked(tmp_path, option, variable, folder, address):
    if folder:
        (settings := tmp_path / folder / ".streamlit").mkdir(parents=True)
        (settings / "config.toml").write_text('[server]\naddress = "127.0.0.4"')
    script = (  # Streamlit settles its options, and then reports instead of serving.
        "import streamlit as st, musiclib.cli; from streamlit.web import bootstrap as b;"
        "b.run = b.run_asgi_app = lambda *_: print(st.get_option('server.address'));"
        "musiclib.cli.main()"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "app", "--server.headless=true", *option.split()],
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path / "home"), "STREAMLIT_SERVER_ADDRESS": variable},
        text=True,
    )
    assert printed.split() == [address]
