"""Getting YAMNet, from a server of our own on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from musiclib.errors import MusiclibError
from musiclib.vocals.detect import detect_vocals
from musiclib.vocals.detectors import yamnet


@pytest.fixture
def server(data, tmp_path, monkeypatch):
    monkeypatch.delenv("MUSICLIB_YAMNET", raising=False)
    monkeypatch.setenv("MUSICLIB_CACHE", str(tmp_path))
    handler = partial(SimpleHTTPRequestHandler, directory=data / "yamnet")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()

        def offer(*names):
            urls = [f"http://127.0.0.1:{running.server_port}/{name}" for name in names]
            monkeypatch.setattr(yamnet, "URLS", urls)

        running.offer = offer
        yield running
        running.shutdown()


def test_the_second_address_is_tried_and_the_file_is_kept(server, example):
    server.offer("gone", "yamnet.tflite")
    first = detect_vocals(example, detector="yamnet")
    server.offer("gone")
    assert detect_vocals(example, detector="yamnet") == first


@pytest.mark.parametrize(("name", "why"), [("gone", "404"), ("yamnet_class_map.csv", "checksum")])
def test_a_failure_says_why_and_keeps_nothing(server, tmp_path, name, why):
    server.offer(name)
    with pytest.raises(MusiclibError, match=why):
        yamnet.yamnet_file()
    assert not list(tmp_path.glob("yamnet/*"))


def test_a_server_that_is_down(server):
    server.offer("yamnet.tflite")
    server.shutdown()
    server.server_close()
    with pytest.raises(MusiclibError, match="could not be reached"):
        yamnet.yamnet_file()


@pytest.mark.parametrize(
    ("name", "why"), [("gone", "not exist"), ("vocal_example.mp3", "not Google's")]
)
def test_a_named_file_must_be_the_right_one(example, monkeypatch, name, why):
    monkeypatch.setenv("MUSICLIB_YAMNET", str(example.with_name(name)))
    with pytest.raises(MusiclibError, match=why):
        detect_vocals(example, detector="yamnet")
