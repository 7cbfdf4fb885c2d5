"""One download from each real host. These run only with ``pytest --network``."""

import hashlib

import pytest

from musiclib import detect_vocals, download_scores, read_score
from musiclib.corpus.catalogue import SOURCES, catalogue
from musiclib.files import PACKAGE_DATA
from musiclib.vocals.detectors import yamnet

pytestmark = pytest.mark.network


@pytest.mark.parametrize("source", SOURCES)
def test_a_score_from_each_source(source, tmp_path):
    entries = [entry for entry in catalogue() if entry.source == source]
    entry = min(entries, key=lambda each: each.path.isascii())  # Accents test the address too.
    (done,) = download_scores([entry], tmp_path)
    assert done.error is None
    assert len(read_score(done.path)) > 50


@pytest.mark.parametrize("address", range(len(yamnet.URLS)))
def test_yamnet_from_each_address(address, tmp_path, monkeypatch):
    monkeypatch.delenv("MUSICLIB_YAMNET", raising=False)
    monkeypatch.setenv("MUSICLIB_CACHE", str(tmp_path))
    monkeypatch.setattr(yamnet, "URLS", [yamnet.URLS[address]])
    assert detect_vocals(PACKAGE_DATA / "vocal_example.mp3", detector="yamnet").labelled("vocal")
    (file,) = tmp_path.glob("yamnet/*")
    assert hashlib.sha256(file.read_bytes()).hexdigest() == yamnet.SHA256
