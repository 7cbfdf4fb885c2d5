"""Running the app on loopback and using it in Chromium, for benchmarks and browser tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, BrowserContext, Page, expect, sync_playwright

from benchmarks.controls import PATIENCE_S, Answer
from musiclib.limits import MEGABYTE

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "is_mobile": True,
    "has_touch": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 14) Chrome/140.0 Mobile Safari/537.36",
}
PATIENCE_MS = 1000 * PATIENCE_S

CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # nothing leaves this machine
]
_IS_SETTLED = """() => document.querySelector('h1')
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
_PEAK = """async audio => {
    const file = await (await fetch(audio.src)).arrayBuffer();
    const sound = await new OfflineAudioContext(1, 1, 22050).decodeAudioData(file);
    return sound.getChannelData(0).reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
}"""


@dataclass(frozen=True)
class Server:
    """A running app."""

    url: str
    pid: int

    def peak_mb(self) -> float:
        """The most resident memory that it has had, as Linux records it."""
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kilobytes) * 1024 / MEGABYTE


@contextmanager
def serve(
    *, environment: Mapping[str, str] | None = None, script: Path | None = None
) -> Iterator[Server]:
    """Run ``musiclib app``, or ``streamlit run`` with a ``script``, on a free loopback port."""
    command = ["streamlit", "run", str(script)] if script else ["musiclib", "app"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--server.headless=true", "--server.address=127.0.0.1", f"--server.port={port}"]
    process = subprocess.Popen(
        [sys.executable, "-m", *command, *options],
        env={**os.environ, **(environment or {})},
        stdout=subprocess.DEVNULL,
    )
    try:
        while not _is_listening(port):
            if process.poll() is not None:
                raise RuntimeError("The app stopped as it started.")
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on the PATH, headless."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_OPTIONS)


def device(browser: Browser, *, phone: bool = False, dark: bool = False) -> BrowserContext:
    """A laptop or a phone. Its tabs share a cache, and each is a visitor of its own."""
    screen: dict = PHONE if phone else LAPTOP
    return browser.new_context(**screen, color_scheme="dark" if dark else "light")


def open_page(on: BrowserContext, url: str) -> Page:
    """A new visitor, once the page has finished running."""
    page = on.new_page()
    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    page.goto(url)
    settle(page)
    return page


def settle(page: Page) -> None:
    """Wait for the rerun that the last action began. For timings, see ``time_answer``."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(_IS_SETTLED)


def time_answer(page: Page, action: Callable[[], object]) -> Answer:
    """Time an action that makes the page run again. ``stopwatch.js`` says when it is answered."""
    settle(page)
    page.evaluate(Path(__file__).with_name("stopwatch.js").read_text("utf-8"), PATIENCE_MS)
    action()
    if not (seconds := page.evaluate("window.answer")):
        raise TimeoutError(f"{page.url} gave no answer in {PATIENCE_S} s.")
    return Answer(*seconds)


def loudness(page: Page, index: int = 0) -> float:
    """The peak, from 0 to 1, of an ``<audio>`` element's sound as the browser decodes it."""
    return page.locator("audio").nth(index).evaluate(_PEAK)


def offer(page: Page, label: str, option: str) -> Callable[[], None]:
    """Open the select box with this label. Calling the result picks the option."""
    box = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True))
    box.get_by_role("combobox").click()
    box.get_by_role("combobox").fill(option)
    return page.get_by_role("option", name=option).first.click


def choose(page: Page, label: str, option: str) -> None:
    """Pick an option in the select box with this label."""
    offer(page, label, option)()
