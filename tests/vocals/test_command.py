import io
import json
import subprocess
import sys

import av
import numpy as np
import pytest
from click.testing import CliRunner

from musiclib.cli import main
from musiclib.vocals.detect import detect_vocals
from musiclib.vocals.labels import parse_labels


def vocals(*arguments):
    command = [sys.executable, "-m", "musiclib", "vocals", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_folder_goes_on_past_a_bad_file(tmp_path, example, save):
    (tmp_path / "a.mp3").write_bytes(example.read_bytes())
    (tmp_path / "b.mp3").write_text("Not a song.")
    (tmp_path / "c.WAV").write_bytes(save(np.zeros(16_000)))
    (tmp_path / "notes.txt").write_text("Not looked at.")
    result = vocals(tmp_path, "--json")
    song, silent = map(json.loads, result.stdout.splitlines())
    assert song == {"file": str(tmp_path / "a.mp3")} | detect_vocals(example).as_dict()
    assert set(song["segments"][0]) == {"start_s", "end_s", "label"}
    assert (silent["instrumentalness"], silent["instrumental"], silent["segments"]) == (
        None,
        None,
        [],
    )
    assert result.returncode == 1
    assert "b.mp3 is damaged" in result.stderr


def test_bad_input_gets_one_sentence_and_nothing_else(tmp_path):
    result = vocals(missing := tmp_path / "gone.mp3")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"{missing} cannot be read: No such file or directory.\n"


def test_a_silent_file_is_said_to_be_silent(tmp_path, save):
    (path := tmp_path / "quiet.wav").write_bytes(save(np.zeros(16_000)))
    result = vocals(path)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{path}: silent\n", "")


@pytest.mark.parametrize("name", ["labels.csv", "labels.txt"])
def test_writing_labels(tmp_path, example, name):
    result = CliRunner().invoke(main, ["vocals", str(example), "-o", str(tmp_path / name)])
    assert "first vocal at 0:0" in result.stdout
    assert (
        tuple(parse_labels((tmp_path / name).read_text(), name)) == detect_vocals(example).segments
    )


def test_labels_never_replace_a_recording(tmp_path, example):
    result = CliRunner().invoke(main, ["vocals", str(example), "-o", str(tmp_path / "song.mp3")])
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])


def test_labels_never_replace_a_recording_under_another_name(tmp_path, example):
    (song := tmp_path / "song.mp3").write_bytes(example.read_bytes())
    (link := tmp_path / "labels.csv").symlink_to(song)
    result = CliRunner().invoke(main, ["vocals", str(song), "-o", str(link)])
    assert (result.exit_code, song.read_bytes()) == (1, example.read_bytes())
    assert "one of the inputs" in result.stderr


@pytest.mark.parametrize("spatial", [0, 1])
def test_a_folder_of_voice_memos(tmp_path, samples, spatial):
    """An iPhone's .qta is QuickTime, with AAC beside a spatial track that FFmpeg cannot decode."""
    file = io.BytesIO()
    with av.open(file, "w", "mov") as container:
        codecs = ["pcm_s16le" if track == spatial else "aac" for track in (0, 1)]
        for stream in [container.add_stream(codec, 16_000, layout="mono") for codec in codecs]:
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = 16_000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    before, _, after = file.getvalue().rpartition(b"sowt")
    (tmp_path / "memo.qta").write_bytes(before + b"apac" + after)
    result = CliRunner().invoke(main, ["vocals", str(tmp_path)])
    assert "memo.qta: vocal" in result.stdout


def test_without_litert_only_vocals_is_refused(example):
    script = (
        "import sys; sys.modules['ai_edge_litert'] = None; import musiclib, musiclib.cli;"
        "[getattr(musiclib, name) for name in musiclib.__all__]; musiclib.cli.main()"
    )
    command = [sys.executable, "-c", script, "vocals", example, example]
    result = subprocess.run(command, capture_output=True, text=True)
    (sentence,) = result.stderr.splitlines()
    assert "needs LiteRT" in sentence
    assert result.returncode == 1
