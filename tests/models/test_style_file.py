import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from musiclib.corpus.builtin import BUILTIN_PIECES, builtin_piece, builtin_set
from musiclib.errors import MusiclibError
from musiclib.limits import PAGE_LIMITS
from musiclib.models.style import save_style
from musiclib.score.io.pieces import as_pieces
from musiclib.score.io.style_file import parse_style, style_bytes
from musiclib.score.model import Score

TUNE = Score.from_notes([(0, 1, 62), (1, 2, 66)], title="Up", meter="3/4", pickup_quarters=1)


def edited(header=None, piece=None, **columns):
    arrays = dict(np.load(io.BytesIO(style_bytes([TUNE]))))
    details = json.loads(arrays["header"].tobytes())
    details["pieces"][0] |= piece or {}
    arrays["header"] = np.frombuffer(json.dumps(details | (header or {})).encode(), np.uint8)
    np.savez_compressed(file := io.BytesIO(), **arrays | columns)
    return file.getvalue()


def test_a_style_gives_back_its_pieces_whole(tmp_path):
    scores = [*map(builtin_piece, BUILTIN_PIECES), *builtin_set("chinese")[:20]]
    save_style(scores, tmp_path / "mine.npz")
    for saved, score in zip(as_pieces(tmp_path / "mine.npz"), scores, strict=True):
        assert (saved.title, saved.fingerprint) == (score.title, score.fingerprint)


def test_version_1_still_opens():
    [score] = as_pieces(Path(__file__).with_name("style_version_1.npz"))
    assert (score.title, score.notes(), score.pickup_quarters) == ("Up", TUNE.notes(), 1)


@pytest.mark.parametrize(
    "changes",
    [
        {"header": {"format": "musiclib-embedding"}},
        {"header": {"pieces": []}},
        {"piece": {"notes": 3}},
        {"piece": {"title": 5}},
        {"piece": {"parts": []}},
        {"piece": {"bars": []}},
        {"piece": {"bars": [[-1e15, 3, 4]]}},
        {"piece": {"bars": [[0, 0, 4]]}},
        {"piece": {"tempos": [[0, 0]]}},
        {"piece": {"signatures": [[0, 10**9, ""]]}},
        {"piece": {"key": [0, "sad"]}},
        {"pitch": np.array([60, 200], np.uint8)},
        {"pitch": np.array([60, None])},  # which is stored as a pickle
        {"onset_quarters": np.array([0, np.nan])},
        {"duration_quarters": np.array([1.0, -1])},
    ],
    ids=str,
)
def test_what_no_score_holds_is_refused(changes):
    with pytest.raises(MusiclibError, match=r"a\.npz is damaged"):
        parse_style(edited(**changes), "a.npz")


def test_other_faults_are_named():
    few_notes = replace(PAGE_LIMITS, notes=100)
    for content, cause in [
        (b"", "damaged"),
        (style_bytes([TUNE])[:-30], "damaged"),
        (edited({"version": 2}), "newer Musiclib"),
        (edited(padding=np.zeros(10_000)), "limit of 100 notes"),
        (style_bytes([TUNE] * 6), "limit of 100 notes"),
        (edited(onset_quarters=np.array([0, 1e7])), "millions of beats"),
    ]:
        with pytest.raises(MusiclibError, match=cause):
            parse_style(content, "a.npz", limits=few_notes)
