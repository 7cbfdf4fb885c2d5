"""From files to vectors beside music21 and gensim, and the Harmony page's answers in a browser."""

import math
import os
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import music21
from gensim.models import Word2Vec
from playwright.sync_api import Page

from benchmarks.browser import answer_seconds, chromium, device, open_page, serve, settle
from benchmarks.timing import run_command, seconds
from musiclib.evidence import Figure, Row
from musiclib.files import find_files
from musiclib.harmony.settings import EmbeddingSettings
from musiclib.harmony.slices import SILENCE, beat_slices, transposed
from musiclib.harmony.storage import load_embedding
from musiclib.score.io.batch import read_scores
from training.outside_data import data_folder

SAMPLE_EVERY = 30


def music21_slices(file: str) -> list[set[int]]:
    """A song's slices by music21's quickest route: no chordify, and repeats left folded."""
    flat = music21.converter.parse(file, forceSource=True).flatten()
    beat = flat.getElementsByClass("TimeSignature").first().beatDuration.quarterLength
    slices: dict[int, set[int]] = defaultdict(set)
    for note in flat.notes:
        for index in range(
            int(note.offset / beat), math.ceil((note.offset + note.quarterLength) / beat)
        ):
            slices[index].update(pitch.pitchClass for pitch in note.pitches)
    return [slices[index] for index in sorted(slices)]


def gensim_seconds(files: list[str], settings: EmbeddingSettings) -> float:
    pieces = [beat_slices(score) for score in read_scores(files)]
    sentences = [
        list(map(str, transposed(piece[piece != SILENCE], up).tolist()))
        for piece in pieces
        for up in range(12)
    ]
    options = {"vector_size": settings.size, "window": settings.window, "epochs": settings.epochs}
    return seconds(lambda: Word2Vec(sentences, sg=1, min_count=1, workers=2, **options))


def files_to_vectors() -> list[Figure]:
    songs = data_folder() / "scores" / "lieder"
    files = sorted(find_files([songs], {".mxl"}), key=lambda file: Path(file).stat().st_size)
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, MUSICLIB_CACHE=folder):
        saved = Path(folder) / "songs.npz"
        ours_s = seconds(lambda: run_command("harmony", "train", songs, "-o", saved))
        settings = load_embedding(saved).settings
        assert settings
        gensim_s = gensim_seconds(files, settings)
    sample = files[SAMPLE_EVERY // 2 :: SAMPLE_EVERY]
    music21_s = seconds(lambda: list(map(music21_slices, sample))) * len(files) / len(sample)
    method = (
        f"`musiclib harmony train` on {len(files):,} songs with an empty cache, at its default "
        f"settings ({settings.epochs} epochs). The peer slices every {SAMPLE_EVERY}th song by size "
        "with music21, scaled up, and runs gensim on all the slices with two threads."
    )
    caveat = "We read on two cores and train on one, so that a seed fixes the result."
    peers = {
        "music21 and gensim": music21_s + gensim_s,
        "The same, music21 on two cores (estimated)": music21_s / 2 + gensim_s,
    }
    times = [Row(name, round(each, 1), "peer") for name, each in peers.items()]
    ratios = [Row(name, round(each / ours_s, 1)) for name, each in peers.items()]
    return [
        Figure(
            "From files to vectors",
            "seconds",
            [Row("Musiclib", round(ours_s, 1)), *times],
            method,
            caveat,
        ),
        Figure(
            "From files to vectors: how much faster",
            "times faster than",
            ratios,
            "The ratios of the times above.",
        ),
    ]


def control_seconds(page: Page) -> dict[str, list[float]]:
    def click(role: str, name: str) -> Callable[[], object]:
        target = page.locator(f"[role={role}], {role}").get_by_text(name, exact=True)
        return partial(target.first.dispatch_event, "click")

    def next_tonic() -> None:
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            page.get_by_role("combobox", name="Tonic").press(key)

    def more_neighbours() -> None:
        page.get_by_role("slider", name="Neighbours considered").press("ArrowRight")

    controls: dict[str, tuple[str, list[Callable[[], object]]]] = {
        "Map": ("pick a note", [click("button", name) for name in ("Bb", "D", "A")]),
        "Chords": ("tonic", [next_tonic] * 3),
        "Keys": ("embedding", [click("button", name) for name in ("Paper’s settings", "Ours")]),
        "Analogy": ("progression", [click("button", name) for name in ("I→vi", "i→v", "I→V")]),
        "Replace": ("neighbours, with sound", [more_neighbours] * 3),
    }
    times = {}
    for tab, (control, actions) in controls.items():
        page.get_by_role("tab", name=tab).click()
        times[f"{tab}: {control}"] = [answer_seconds(page, action) for action in actions]
    return times


def on_the_page() -> list[Figure]:
    with serve() as server, chromium() as browser:
        page = open_page(device(browser), f"{server.url}/harmony")
        times = control_seconds(page)
        page.get_by_role("tab", name="Train").click()
        settle(page)
        page.get_by_role("button", name="Train").click()
        train_s = seconds(page.get_by_text("On show: yours").wait_for)
    medians = [Row(name, round(statistics.median(each), 2)) for name, each in times.items()]
    slowest = Row("Slowest of all", round(max(map(max, times.values())), 2))
    return [
        Figure(
            "A Harmony chart answers its control",
            "seconds",
            [*medians, slowest],
            "Medians in Chromium, which shares the machine with the server.",
        ),
        Figure(
            "Training on the page",
            "seconds",
            [Row("Bach chorales", round(train_s, 1))],
            "From the button to the new findings, the first time, so gensim's import is included.",
        ),
    ]


def run() -> list[Figure]:
    return [*files_to_vectors(), *on_the_page()]
