"""How long each page takes to open, and to answer its controls, in Chromium."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.browser import (
    IS_ANSWERED,
    answer_seconds,
    chromium,
    device,
    offer,
    open_page,
    serve,
)
from musiclib.corpus.builtin import BUILTIN_PIECES, BUILTIN_SETS
from musiclib.evidence import Figure, Row
from musiclib.limits import MEGABYTE
from training.outside_data import data_folder

PAGES = ("", "score", "generate", "compose", "harmony", "vocals", "library", "evidence")


def _first_result(browser: Browser, path: str) -> tuple[float, float]:
    """Seconds from starting the server to this page's first result, and its megabytes then."""
    page, start = browser.new_page(), time.perf_counter()
    with serve() as server:
        page.goto(f"{server.url}/{path}", wait_until="commit")
        page.wait_for_function(IS_ANSWERED, arg="")
        measured = (
            time.perf_counter() - start,
            psutil.Process(server.pid).memory_info().rss / MEGABYTE,
        )
        page.close()
    return measured


def _opening(browser: Browser) -> list[Figure]:
    measured = {f"/{path}": _first_result(browser, path) for path in PAGES}
    times = [Row(path, round(each[0], 1)) for path, each in measured.items()]
    sizes = [Row(path, round(each[1])) for path, each in measured.items()]
    method = "A new server and an empty browser cache for each page, opened by its own link."
    return [
        Figure(
            "Server start to a page's first result",
            "seconds",
            [
                *times,
            ],
            method,
        ),
        Figure("The server's memory at that first result", "MB", sizes, method),
    ]


def _controls(page: Page, path: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield each control's name and an action, once the page is ready for that action."""

    def click(text: str) -> Callable[[], object]:
        return page.get_by_text(text, exact=True).locator("visible=true").first.click

    def slide(label: str, key: str) -> Callable[[], object]:
        return partial(page.get_by_role("slider", name=label).first.press, key)

    if path == "score":
        for title in list(BUILTIN_PIECES)[1:]:
            yield "piece", offer(page, "Piece", title)
        yield from [("every voice", click("Every voice"))] * 3
    elif path == "generate":
        yield from [("order", slide("Markov order", "ArrowRight"))] * 8
        yield from [("another variation", click("Another variation"))] * 3
        for name in ("plain", "neural", "viewpoints"):
            yield "model", click(name)
        for label in list(BUILTIN_SETS.values())[1:]:
            yield "training music", offer(page, "Training music", label)
    elif path == "harmony":
        for tab in ("Chords", "Keys", "Analogy", "Replace", "Follow a piece"):
            yield "tab", page.get_by_role("tab", name=tab).click
    elif path == "vocals":
        yield from (("smoothing", slide("Smoothing", key)) for key in ("End", "Home", "End"))
    elif path == "library":
        for words in ("chopin", "schubert nacht", "quartet"):
            page.get_by_role("textbox").fill(words)
            yield "search", partial(page.get_by_role("textbox").press, "Enter")


def _answers(browser: Browser, url: str) -> Figure:
    times: dict[str, list[float]] = {}
    for path in PAGES:
        page = open_page(device(browser), f"{url}/{path}")
        for control, action in _controls(page, path):
            times.setdefault(f"/{path}: {control}", []).append(answer_seconds(page, action))
        page.close()
    every = [each for control in times.values() for each in control]
    rows = [
        *(Row(name, round(statistics.median(each), 2)) for name, each in times.items()),
        Row(f"Median of all {len(every)}", round(statistics.median(every), 2)),
        Row(f"Worst ({max(times, key=lambda name: max(times[name]))})", round(max(every), 2)),
    ]
    method = (
        "On the built-in examples, from the key press or click until the page has finished and "
        "any new sound can play. Each row is a median, and first uses count."
    )
    return Figure(
        "A control to its result",
        "seconds",
        rows,
        method,
        "Chromium shares the machine with the server.",
    )


def _uploads(browser: Browser, url: str) -> Figure:
    scores = data_folder() / "scores"
    by_size = sorted(scores.glob("piano/**/*.mxl"), key=lambda file: file.stat().st_size)
    files = {"a prelude": scores / "wtc/06-D-minor.mxl", "the largest piano score": by_size[-1]}
    rows = []
    for path in ("score", "generate", "harmony?view=Follow+a+piece"):
        for name, file in files.items():
            page = open_page(device(browser), f"{url}/{path}")
            upload = partial(page.locator("input[type=file]").first.set_input_files, file)
            rows.append(
                Row(f"/{path.partition('?')[0]}: {name}", round(answer_seconds(page, upload), 2))
            )
            page.close()
    return Figure(
        "An upload to its result", "seconds", rows, "Over loopback, until its sound can play."
    )


def run() -> list[Figure]:
    with chromium() as browser:
        figures = _opening(browser)
        with serve() as server:
            return [_answers(browser, server.url), *figures, _uploads(browser, server.url)]
