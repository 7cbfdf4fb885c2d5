"""What a visitor does and sees, for the browser tests and the random walk."""

import base64
import io
import re
import socket
import threading
from contextlib import contextmanager, suppress

from PIL import Image

from benchmarks.browser import settle
from musiclib.score.io.read import parse_scores

REQUEST = re.compile(rb"^((?:GET|PUT|DELETE) )(/\S*)")


def file(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def abc(title, notes="CEGc|AFDB|cGEG|FDC2|", head="M:4/4\n"):
    return file(f"{title}.abc", f"X:1\nT:{title}\n{head}L:1/4\nK:C\n{notes}\n")


def upload(page, files, label="upload"):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label).first
    box.locator("input").set_input_files(files)
    page.wait_for_function("!document.querySelector('[data-testid=stFileChipIconSpinner]')")
    settle(page)


def go_to(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).first.click()
    settle(page)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).locator("visible=true").first.click()
    settle(page)


def open_menu(page, name):
    page.get_by_test_id("stPopoverButton").filter(has_text=name).locator("visible=true").click()


def close_menu(page):
    if page.get_by_test_id("stPopoverBody").count():
        page.locator("[data-testid=stPopoverButton][aria-expanded=true]").first.click()
        page.get_by_test_id("stPopoverBody").wait_for(state="detached")


def download(page, label):
    """The name and content of the file that a button gives, in the Download menu if need be."""
    button = page.get_by_test_id("stDownloadButton").filter(has_text=label).locator("button")
    if not button.count():
        open_menu(page, "Download")
    with page.expect_download() as started:
        button.locator("visible=true").first.click()
    close_menu(page)
    return started.value.suggested_filename, started.value.path().read_bytes()


def downloaded_score(page, label="MIDI"):
    name, content = download(page, label)
    return parse_scores(content, name)[0]


def picture(page, index=0):
    source = page.locator(".picture img").nth(index).get_attribute("src")
    return Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))


def selection(page):
    return page.get_by_test_id("stMultiSelect").first


def relative(page):
    """The page's path and query."""
    return "/" + page.url.split("/", 3)[3]


class Relay:
    """A loopback stand-in for the network between a browser and the app, which can be cut.

    Like a proxy, it passes on requests under ``prefix`` without it, and no others.
    """

    def __init__(self, listener, url, prefix):
        self.prefix = prefix.encode()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.listener, self.port = listener, int(url.rpartition(":")[2])
        self.is_cut, self.sockets = False, []

    def accept(self):
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                if self.is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.port))
                self.sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target):
        with suppress(OSError):
            while block := source.recv(1 << 16):
                target.sendall(REQUEST.sub(self.without_prefix, block))
            target.shutdown(socket.SHUT_WR)

    def without_prefix(self, request):
        method, path = request.groups()
        is_ours = path.startswith(self.prefix + b"/")
        return method + (path.removeprefix(self.prefix) if is_ours else b"/media/nothing")

    def cut(self, page, seconds):
        """Drop every connection, refuse new ones for a while, and wait until the page is back."""
        self.is_cut = True
        for each in self.sockets:
            with suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)
        self.sockets.clear()
        page.wait_for_timeout(1000 * seconds)
        self.is_cut = False
        page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=120_000)
        settle(page)


@contextmanager
def relay_to(url, prefix=""):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = Relay(listener, url, prefix)
        threading.Thread(target=relay.accept, daemon=True).start()
        yield relay
        listener.shutdown(socket.SHUT_RDWR)
