"""Thirty visitors in Chromium on one server, for ten minutes."""

import asyncio
import random
import tempfile
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.async_api import Browser, Page, async_playwright
from playwright.async_api import TimeoutError as NoAnswerError

from benchmarks.browser import CHROMIUM, CHROMIUM_OPTIONS, IS_ANSWERED, SHOWN, Server, serve
from benchmarks.vocals_speed import four_minute_song
from musiclib.corpus.builtin import BUILTIN_SETS
from musiclib.evidence import Figure, Row
from musiclib.limits import MEGABYTE
from training.outside_data import data_folder

STUDENTS = 30
MINUTES = 10

_UPLOAD_EVERY_S = 60


@dataclass
class Lesson:
    """What is measured while the class is at work."""

    end: float
    order_s: list[float] = field(default_factory=list)
    upload_s: list[float] = field(default_factory=list)
    memory_mb: list[float] = field(default_factory=list)
    errors: int = 0

    async def ask(
        self, page: Page, action: Callable[[], Awaitable[object]], times: list[float]
    ) -> None:
        before, start = await page.evaluate(SHOWN), time.monotonic()
        try:
            await action()
            await page.wait_for_function(IS_ANSWERED, arg=before, polling=100)
        except NoAnswerError:
            self.errors += 1
        times.append(time.monotonic() - start)
        self.errors += await page.locator(
            "[data-testid=stException], [data-testid=stAlertContentError]"
        ).count()

    async def wait(self, seconds: float) -> bool:
        """Whether the lesson is still on after a pause."""
        await asyncio.sleep(min(seconds, max(0, self.end - time.monotonic())))
        return time.monotonic() < self.end


async def _open(browser: Browser, url: str) -> Page:
    page = await browser.new_page()
    await page.goto(url)
    await page.wait_for_function(IS_ANSWERED, arg="", polling=100)
    return page


async def _change_orders(lesson: Lesson, page: Page, chance: random.Random) -> None:
    slider, order = page.get_by_role("slider", name="Markov order"), 4
    await lesson.wait(chance.uniform(0, 10))
    while await lesson.wait(0):
        start = time.monotonic()
        step = chance.choice([each for each in (-1, 1) if 0 <= order + each <= 12])
        order += step
        await lesson.ask(
            page, partial(slider.press, "ArrowRight" if step > 0 else "ArrowLeft"), lesson.order_s
        )
        await lesson.wait(start + chance.uniform(7, 13) - time.monotonic())


async def _upload(lesson: Lesson, page: Page, files: list[Path], chance: random.Random) -> None:
    await lesson.wait(chance.uniform(0, _UPLOAD_EVERY_S))
    for file in files:
        await lesson.ask(
            page,
            partial(page.locator("input[type=file]").first.set_input_files, file),
            lesson.upload_s,
        )
        if not await lesson.wait(_UPLOAD_EVERY_S):
            return


async def _watch_memory(lesson: Lesson, server: Server) -> None:
    while await lesson.wait(0.1):
        lesson.memory_mb.append(psutil.Process(server.pid).memory_info().rss / MEGABYTE)


async def _teach(server: Server, songs: list[Path], minutes: float) -> Lesson:
    chance = random.Random(0)
    scores = chance.sample(sorted(data_folder().glob("scores/piano/**/*.mxl")), 30)
    uploads = [
        ("vocals", songs),
        ("vocals", songs),
        ("score", scores[:10]),
        ("generate", scores[10:20]),
    ]
    uploads.append(("harmony?view=Follow+a+piece", scores[20:]))
    sets = [label.replace(" ", "+") for label in BUILTIN_SETS.values()]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_OPTIONS)
        links = [f"generate?seed={100 + n}&music={sets[n % len(sets)]}" for n in range(STUDENTS)]
        students = [await _open(browser, f"{server.url}/{link}") for link in links]
        uploaders = [
            (await _open(browser, f"{server.url}/{path}"), files) for path, files in uploads
        ]
        lesson = Lesson(time.monotonic() + 60 * minutes)
        await asyncio.gather(
            _watch_memory(lesson, server),
            *(_change_orders(lesson, page, chance) for page in students),
            *(_upload(lesson, page, files, chance) for page, files in uploaders),
        )
    return lesson


def run(minutes: float = MINUTES) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder, serve() as server:
        songs, mp3 = (
            [Path(folder, f"{n}.mp3") for n in range(MINUTES)],
            four_minute_song("mp3", "libmp3lame"),
        )
        for number, song in enumerate(songs):
            song.write_bytes(mp3[: len(mp3) - 10_000 * number])
        lesson = asyncio.run(_teach(server, songs, minutes))
    answers = lesson.order_s + lesson.upload_s
    method = (
        f"{STUDENTS} visitors, each with their own seed and on one of the built-in sets, move the "
        f"order slider about every ten seconds for {minutes:g} minutes. Five more each upload a "
        f"four-minute MP3 or a piano score every minute. There were {len(answers):,} answers."
    )
    waits = [
        Row("Median", round(float(np.median(answers)), 2)),
        Row("95% are within", round(float(np.percentile(answers, 95)), 2)),
        Row("Slowest order change", round(max(lesson.order_s), 2)),
        Row("Slowest upload", round(max(lesson.upload_s), 2)),
    ]
    fifths = np.array_split(lesson.memory_mb, 5)
    memory = [
        Row(f"Peak in fifth {n} of the lesson", round(each.max()))
        for n, each in enumerate(fifths, 1)
    ]
    caveat = "All the browsers share the server's two cores, which real visitors' would not."
    return [
        Figure("Waiting for an answer", "seconds", waits, method, caveat),
        Figure(
            "The server's memory",
            "MB",
            [
                *memory,
            ],
            "Resident memory, ten times a second.",
        ),
        Figure(
            "Errors",
            "count",
            [
                Row("Errors shown, or no answer in 30 s", lesson.errors),
            ],
            "In the same lesson.",
        ),
    ]
