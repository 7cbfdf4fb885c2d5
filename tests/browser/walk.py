"""A seeded random walk through the app, which checks at every step that it holds together.

1. The address reproduces the screen, or else sender and receiver are both told.
2. Changing page, Back, Forward and a network cut lose nothing.
3. What is downloaded or played is what is shown.
4. Every uploaded file ends with a result or a lasting message.

For a long walk: ``python -m tests.browser.walk --steps 1000 --seed 1``.
"""

import io
import random
from collections import Counter

import click
import numpy as np
import soundfile

from benchmarks.browser import chromium, device, open_page, serve, settle
from musiclib.audio.decode import decode
from musiclib.files import PACKAGE_DATA
from musiclib.vocals.labels import parse_labels
from tests.browser import actions
from tests.browser.actions import abc, close_menu, file, relay_to

PAGES = (
    "Home",
    "Score",
    "Generate",
    "Compose",
    "Harmony",
    "Vocals",
    "Library",
    "Lesson",
    "Evidence",
)
# Each action, and how likely it is.
ACTIONS = {"touch": 12, "change_page": 3, "history": 2, "upload": 2, "share": 2, "download": 2}
ACTIONS |= {"look_elsewhere": 2, "cut_network": 0.3}

# The results: pictures, sounds, charts, notation, and the state of the controls that are in view.
SCREEN = """() => {
    const all = selector => [...document.querySelectorAll(`[data-testid=stMain] ${selector}`)];
    const seen = selector => all(selector).filter(each => each.offsetParent);
    const inPlayers = selector => all('*')
        .flatMap(each => [...each.shadowRoot?.querySelectorAll(selector) ?? []]);
    const digest = text => [...text].reduce((sum, c) => (31 * sum + c.charCodeAt(0)) | 0, 0);
    return {
        pictures: inPlayers('img[src]').map(each => digest(each.src)),
        drawn: inPlayers('.tune > *, .voices > *').map(e => e.style.left + e.style.width),
        marked: inPlayers('.chosen:not([hidden])').map(each => each.style.left),
        marks: inPlayers('.marks button').map(each => each.title),
        sounds: all('audio').map(each => each.src.split('/').pop()),
        charts: seen('.js-plotly-plot').map(each => digest(JSON.stringify(each.data))),
        headings: all(':is(h1, h3)').map(each => each.textContent),
        tab: all('[role=tab][aria-selected=true]').map(each => each.textContent),
        menus: seen('[data-testid=stSelectbox] input').map(each => each.value),
        sliders: all('input[type=range]').map(each => each.value),
        ticks: all(':is([type=radio], [type=checkbox])').map(each => each.checked),
        pressed: all('button:is([aria-checked=true], [aria-pressed=true])').map(e => e.textContent),
    };
}"""
CONTROLS = {
    "slider": "input[type=range]",
    "tab": "[role=tab]",
    "option": ":is([data-testid=stRadio], [data-testid=stCheckbox]) label:has(input)",
    "segment": "[data-testid=stButtonGroup] button:is([aria-checked], [aria-pressed])",
    "menu": "[data-testid=stSelectbox] input",
    "number": "[data-testid=stNumberInputStepUp]:enabled",
    "text": "[data-testid=stTextInput] input",
    "button": "[data-testid=stButton] button:enabled",
    "fold": "[data-testid=stExpander] summary",
    "popover": "[data-testid=stPopoverButton]",
    "picture": ".picture",
    "link": "a[data-testid=stPageLink-NavLink]",
}
TYPED = ("C4 E G r", "D4 F# A:2", "oops", "", "mazurkas", "schubert", "<b>$x$")


class Walk:
    """One visitor. ``log`` lists what they did, for reading after a failure."""

    def __init__(self, browser, url, relay, seed):
        self.device, self.url, self.relay = device(browser), url, relay
        self.random = random.Random(seed)
        self.page = open_page(self.device, relay.url)
        self.log, self.counts = [], Counter()
        self.left = {}  # each address's screen, for as long as nothing that pages share changes
        self.uploads = 0

    def step(self):
        (action,) = self.random.choices(list(ACTIONS), list(ACTIONS.values()))
        self.log.append(f"{action} on {actions.relative(self.page)}")
        getattr(self, action)()
        assert not self.page.get_by_test_id("stException").count()
        assert "fault of ours" not in self.text()

    def screen(self, page=None):
        page = page or self.page
        page.wait_for_function("[...document.querySelectorAll('audio')].every(a => a.readyState)")
        return page.evaluate(SCREEN)

    def text(self, page=None):
        return (page or self.page).locator("body").inner_text()

    def same(self, expected, page=None):
        """Charts and pictures may be drawn a moment after the page has settled."""
        for _ in range(40):
            if (found := self.screen(page)) == expected:
                return
            self.page.wait_for_timeout(250)
        assert found == expected, {k: (found[k], v) for k, v in expected.items() if found[k] != v}

    def steady_screen(self):
        before = None
        while before != (now := self.screen()):
            before = now
            self.page.wait_for_timeout(300)
        return now

    def touch(self, within=None):
        area = within or self.page.get_by_test_id("stMain")
        found = {
            kind: area.locator(each).locator("visible=true") for kind, each in CONTROLS.items()
        }
        if not (kinds := [kind for kind, each in found.items() if each.count()]):
            return
        kind = self.random.choice(kinds)
        control = found[kind].nth(self.random.randrange(found[kind].count()))
        self.log[-1] += f": {kind} {control.evaluate('e => e.ariaLabel || e.textContent')[:30]}"
        if kind == "button" and control.inner_text().startswith("Download"):
            return  # The library's host is not to be reached from here.
        self.counts[kind] += 1
        self.left.clear()
        if kind == "slider":
            control.press(self.random.choice(["ArrowLeft", "ArrowRight"]))
        elif kind == "text":
            control.fill(self.random.choice(TYPED))
            control.press("Enter")
        elif kind == "menu":
            self.open_list(control)
            options = self.page.get_by_role("option")
            options.first.wait_for()
            options.nth(self.random.randrange(min(options.count(), 12))).click()
        else:
            control.click()
        if kind == "popover":
            body = self.page.get_by_test_id("stPopoverBody")
            body.wait_for()
            self.touch(body)
            close_menu(self.page)
        settle(self.page)

    def open_list(self, menu):
        menu.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)  # A scroll closes the list.
        menu.click()

    def change_page(self):
        self.leave(lambda: actions.go_to(self.page, self.random.choice(PAGES)))

    def look_elsewhere(self):
        """Visit another page, and return by Back or by the menu."""
        here = self.page.url.split("/")[3].partition("?")[0].title() or "Home"
        before, address = self.steady_screen(), self.page.url
        actions.go_to(self.page, self.random.choice([each for each in PAGES if each != here]))
        if self.random.random() < 0.5:
            self.page.go_back()
            settle(self.page)
        else:
            actions.go_to(self.page, here)
        self.counts["return checked"] += 1
        self.same(before)
        assert self.page.url == address

    def history(self):
        can = self.page.evaluate("[navigation.canGoBack, navigation.canGoForward]")
        if moves := [
            move for move, possible in zip(("back", "forward"), can, strict=True) if possible
        ]:
            self.leave(lambda: self.page.evaluate(f"history.{self.random.choice(moves)}()"))

    def leave(self, go):
        self.left[self.page.url] = self.steady_screen()
        go()
        settle(self.page)
        if self.page.url in self.left:
            self.counts["return checked"] += 1
            self.same(self.left[self.page.url])
        else:  # An older address may have changed the piece or the music.
            self.left.clear()

    def cut_network(self):
        before, address = self.steady_screen(), self.page.url
        self.relay.cut(self.page, 1)
        self.page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")  # asks for a rerun
        settle(self.page)
        self.counts["cut checked"] += 1
        self.same(before)
        assert self.page.url == address

    def share(self):
        mine = self.steady_screen()
        other = open_page(self.device, self.url + actions.relative(self.page))
        if "does not carry" in self.text() or "This link needs" in self.text():
            self.counts["private link checked"] += 1
            other.get_by_text("This link needs").first.wait_for()
            assert "mine-" not in other.content()
        else:
            self.counts["link checked"] += 1
            self.same(mine, other)
        other.close()

    def upload(self):
        box = self.page.get_by_test_id("stFileUploader").filter(has_text="upload")
        if not box.count():
            return
        is_sound = "songs" in box.first.inner_text()
        files = [self.new_file(is_sound) for _ in range(self.random.randint(1, 3))]
        self.left.clear()
        box.first.locator("input").set_input_files(files)
        self.page.wait_for_timeout(self.random.choice([200, 600]))
        if self.page.get_by_role("tab").count() == 3:  # a click while the files are being read
            self.page.get_by_role("button", name="Another variation").click()
        actions.upload(self.page, [])
        for each in files:
            self.counts["file checked"] += 1
            self.expect_outcome(each["name"].rpartition(".")[0])

    def new_file(self, is_sound):
        self.uploads += 1
        name = f"mine-{self.uploads}-"
        if self.random.random() < 0.25:
            return file(f"{name}.bin", b"Neither a score nor a song.")
        if not is_sound:
            bars = ("".join(self.random.choices("CDEFGABc", k=4)) for _ in range(8))
            return abc(name, "|".join(bars))
        start, content = self.random.randrange(400_000), io.BytesIO()
        sound = decode(PACKAGE_DATA / "vocal_example.mp3", 16_000)[start : start + 130_000]
        soundfile.write(content, sound / 2, 16_000, format="FLAC")
        return file(f"{name}.flac", content.getvalue())

    def expect_outcome(self, name):
        told = self.page.get_by_test_id("stAlert").or_(actions.selection(self.page))
        if not any(name in text for text in told.all_inner_texts()):
            menu = self.page.get_by_role("combobox").first
            self.open_list(menu)
            menu.fill(name)
            self.page.get_by_role("option", name=name).first.wait_for()
            menu.press("Escape")
            menu.blur()

    def download(self):
        page = self.page
        if "/vocals" in page.url and page.get_by_role("button", name="Download").count():
            self.counts["labels checked"] += 1
            segments = parse_labels(actions.download(page, "CSV")[1].decode(), "labels")
            titles = [f"{s.label}: play from {s.start_s:.1f} s" for s in segments]
            assert titles == [each.partition(" to ")[0] for each in self.screen()["marks"]]
        elif page.get_by_test_id("stPopoverButton").filter(has_text="Download").count():
            self.counts["score checked"] += 1
            if "/compose" in page.url:
                tune = actions.downloaded_score(page, "MIDI").only_part(0)
                assert len(tune) == page.locator(".tune > *").count()
                return
            score, index = actions.downloaded_score(page, "PNG"), int("Replace" in page.url)
            pixels = np.asarray(actions.picture(page, index))[:-1].astype(int)
            rows = np.flatnonzero((np.ptp(pixels, axis=2) > 40).any(axis=1))
            played_s = page.locator("audio").nth(index).evaluate("audio => audio.duration")
            if not index and "Your opening" not in self.text() + str(self.screen()["marks"]):
                assert (rows[-1] - rows)[::-1].tolist() == (
                    np.unique(score.pitch) - score.pitch.min()
                ).tolist()
            length_s = float(score.seconds(score.length_quarters))
            if not index and length_s < 300:  # Longer pieces are played only in part.
                assert abs(played_s - length_s) < 1


def walk(browser, url, *, seed, steps):
    """Take the steps, and count what was done and checked."""
    with relay_to(url) as relay:
        visitor = Walk(browser, url, relay, seed)
        actions.go_to(visitor.page, visitor.random.choice(PAGES[1:6]))
        try:
            for _ in range(steps):
                visitor.step()
        except Exception as error:
            error.add_note("\n".join([f"Step {len(visitor.log)}:", *visitor.log[-12:]]))
            error.add_note(visitor.text())
            raise
        finally:
            visitor.device.close()
    return visitor.counts


@click.command(help=__doc__)
@click.option("--steps", default=1000)
@click.option("--seed", default=1)
def main(steps, seed):
    with chromium() as browser, serve() as server:
        print(dict(walk(browser, server.url, seed=seed, steps=steps)))


if __name__ == "__main__":
    main()
