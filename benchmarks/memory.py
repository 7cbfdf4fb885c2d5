"""The server's peak memory under the heaviest use that we know of, in Chromium."""

import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from playwright.sync_api import BrowserContext, Download, Page

from benchmarks.browser import Server, chromium, device, open_page, serve, settle
from benchmarks.vocals_speed import four_minute_song
from musiclib.convert import write_score
from musiclib.evidence import Figure, Row
from musiclib.limits import MEGABYTE
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from training.outside_data import data_folder

_MOST_TABS = 40
_LONG_NOTE = b"M:1/4\nL:1/4\nK:C\nG790000\n"
_HARD_LINK = (
    "generate?bars=64&meter=12/8&order=12&max_copy=2&temperature=0&model=chords&view=Order+lab"
)
_SLOW_MS = 150_000


def _peak_mb(server: Server) -> int:
    """The most resident memory since the last call, as Linux records it."""
    process = Path(f"/proc/{server.pid}")
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())
    (process / "clear_refs").write_text("5")
    return round(int(kilobytes) * 1024 / MEGABYTE)


def _upload(page: Page, files: list[Path]) -> None:
    page.set_default_timeout(_SLOW_MS)
    page.locator("input[type=file]").first.set_input_files(files)
    page.get_by_text("does not carry").or_(page.get_by_test_id("stAlert")).first.wait_for()
    settle(page)


def _download(page: Page, labels: tuple[str, ...]) -> None:
    """Ask for each file, and wait until it comes or is refused."""
    menu = page.get_by_test_id("stPopoverButton").filter(has_text="Download")
    if not menu.count():  # The piece itself was refused.
        return
    files: list[Download] = []
    page.on("download", lambda file: files.append(file))
    refusals = page.get_by_test_id("stDownloadButtonError")
    menu.click()
    buttons = [
        page.get_by_test_id("stPopoverBody").get_by_role("button", name=e).first for e in labels
    ]
    for count, button in enumerate((each for each in buttons if each.is_enabled()), 1):
        button.click()
        deadline = time.monotonic() + _SLOW_MS / 1000
        while len(files) + refusals.count() < count:
            if time.monotonic() > deadline:
                raise TimeoutError("A file neither came nor was refused.")
            page.wait_for_timeout(200)


def _long_piece(notes: int) -> Score:
    """Real piano pieces, one after another."""
    rows: list[tuple[float, float, int]] = []
    start = 0.0
    for file in sorted(data_folder().glob("scores/piano/**/*.mxl")):
        for score in read_scores([file], on_error=lambda _: None):
            rows += [(start + onset, length, pitch) for onset, length, pitch in score.notes()]
            start += score.length_quarters // 4 * 4 + 4
        if len(rows) >= notes:
            break
    return Score.from_notes(rows[:notes], title="Long")


def _warm_up(laptop: BrowserContext, url: str) -> None:
    """Load every library that any page can load."""
    for path in (
        "score",
        "compose",
        "generate?view=Order+lab",
        "vocals?compare=true",
        "library",
        "evidence",
    ):
        open_page(laptop, f"{url}/{path}").close()
    page = open_page(laptop, f"{url}/harmony?view=Train")
    page.get_by_role("button", name="Train").click()
    page.get_by_text("On show: yours").wait_for(timeout=_SLOW_MS)
    page.close()


def _cases(laptop: BrowserContext, server: Server, folder: Path) -> Iterator[str]:
    """Play each case through, and then yield its name. Earlier cases' tabs stay open."""
    wav = four_minute_song("wav", "pcm_s16le")
    songs = [folder / f"{number}.wav" for number in range(12)]
    for number, song in enumerate(songs):
        song.write_bytes(wav[: len(wav) - 4000 * number])
    (long_note := folder / "long-note.abc").write_bytes(_LONG_NOTE)
    write_score(_long_piece(195_000), long_piece := folder / "long.mid")

    _warm_up(laptop, server.url)
    yield "Every page once, with training"
    _upload(page := open_page(laptop, f"{server.url}/vocals"), songs)
    page.get_by_role("table", name="Your songs").get_by_role("row").nth(len(songs)).wait_for()
    yield "Then twelve four-minute WAVs at once"
    for file, name in ((long_note, "one note of 790,000 beats"), (long_piece, "195,000 notes")):
        page = open_page(laptop, f"{server.url}/score?voices=true")
        _upload(page, [file])
        _download(page, ("MusicXML", "PNG"))
        yield f"Then {name}, as MusicXML and PNG"
    open_page(laptop, f"{server.url}/{_HARD_LINK}")
    yield "Then the Generate page's hardest settings"

    for _ in range(_MOST_TABS):
        page = open_page(laptop, f"{server.url}/generate")
        if page.get_by_text("Musiclib is full").count():
            break
        _upload(page, [long_piece])
        page.goto("about:blank")  # Its session stays, as after a network cut.
    yield "Then more visitors with those notes, until one is turned away"


def _cpu_after_leaving_s(laptop: BrowserContext, server: Server) -> float:
    page = laptop.new_page()
    page.goto(f"{server.url}/{_HARD_LINK}")
    page.get_by_role("slider", name="Markov order").wait_for()
    page.goto("about:blank")
    before = sum(psutil.Process(server.pid).cpu_times()[:2])
    page.wait_for_timeout(10_000)
    return sum(psutil.Process(server.pid).cpu_times()[:2]) - before


def run() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        laptop = device(browser)
        with serve() as server:
            peaks = [Row(case, _peak_mb(server)) for case in _cases(laptop, server, Path(folder))]
        with serve() as server:
            wasted = Row("The hardest settings", round(_cpu_after_leaving_s(laptop, server), 1))
    return [
        Figure(
            "The server's peak memory",
            "MB",
            peaks,
            "Peak resident memory of one server, in each case in turn. Its budget is 690 MB.",
        ),
        Figure(
            "Work done after a visitor has left",
            "CPU seconds",
            [wasted],
            "The tab is closed as the Generate page starts to compose, on a new server.",
        ),
    ]
