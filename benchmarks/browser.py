"""Running the app on loopback and using it in Chromium, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Browser, Page, expect, sync_playwright

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
LAPTOP = {"viewport": {"width": 1366, "height": 800}}
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "is_mobile": True,
    "has_touch": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 14) Chrome/140.0 Mobile Safari/537.36",
}
PATIENCE_MS = 40_000

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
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


@contextmanager
def serve(*, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run ``musiclib app`` on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--server.headless=true", "--server.address=127.0.0.1", f"--server.port={port}"]
    process = subprocess.Popen(
        [sys.executable, "-m", "musiclib", "app", *options],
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
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


def open_page(browser: Browser, url: str, *, phone: bool = False, dark: bool = False) -> Page:
    """A new visitor, once the page has finished running."""
    device: dict = PHONE if phone else LAPTOP
    page = browser.new_page(**device, color_scheme="dark" if dark else "light")
    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    page.goto(url)
    settle(page)
    return page


def settle(page: Page) -> None:
    """Wait for the rerun that the last action began. For timings, wait for the result itself."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(_IS_SETTLED)


def loudness(page: Page, index: int = 0) -> float:
    """The peak, from 0 to 1, of an ``<audio>`` element's sound as the browser decodes it."""
    return page.locator("audio").nth(index).evaluate(_PEAK)


def choose(page: Page, label: str, option: str) -> None:
    """Pick an option in the select box with this label."""
    box = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True))
    box.get_by_role("combobox").click()
    box.get_by_role("combobox").fill(option)
    page.get_by_role("option", name=option).first.click()
