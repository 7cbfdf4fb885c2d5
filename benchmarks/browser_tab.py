"""A visitor in Chromium, who uses the controls of a tour."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from playwright.sync_api import Page

from benchmarks.browser import chromium, device, offer, open_page, settle, time_answer
from benchmarks.controls import Answer, Control
from benchmarks.drawing import grid_point


class BrowserTab:
    """One session."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def use(self, control: Control) -> Answer:
        """Change a control, and wait for the page and for any job that this starts."""
        if not control.popover:
            return time_answer(self.page, self._prepare(control))
        self.page.get_by_role("button", name=control.popover).click()
        answer = time_answer(self.page, self._prepare(control))
        self.page.keyboard.press("Escape")
        settle(self.page)
        return answer

    def errors(self) -> list[str]:
        """The exceptions and error messages on the page."""
        found = self.page.locator("[data-testid=stException], [data-testid=stAlertContentError]")
        return found.all_inner_texts()

    def _prepare(self, control: Control) -> Callable[[], object]:
        """Do all but the last click or key press, which is returned."""
        page, label = self.page, control.label
        value: Any = control.value
        starting = re.compile(rf"(^|\s){re.escape(label)}")  # An icon's name may come first.
        match control.kind:
            case "button":
                buttons = page.get_by_test_id("stButton").get_by_role("button", name=starting)
                return buttons.first.click
            case "menu":
                return offer(page, label, value)
            case "text":
                (box := page.get_by_role("textbox", name=starting)).fill(value)
                return partial(box.press, "Enter")
            case "switch" | "option" | "fold":
                return page.get_by_text(label, exact=True).locator("visible=true").first.click
            case "page":
                return page.get_by_test_id("stTopNavLink").filter(has_text=label).first.click
            case "tab":
                return page.get_by_role("tab", name=label).click
            case "slider":
                key = "ArrowRight" if value > 0 else "ArrowLeft"
                return partial(page.get_by_role("slider", name=starting).first.press, key)
            case "picture":
                picture = page.locator(".picture").first
                columns = int(picture.get_attribute("aria-valuemax") or 1)
                x = picture.evaluate("each => each.clientWidth") * (value + 0.5) / columns
                return partial(picture.click, position={"x": x, "y": 10})
            case "note":
                return partial(page.mouse.click, *grid_point(page, 0.25, value))
            case "upload":
                return partial(page.locator("input[type=file]").first.set_input_files, value)


@contextmanager
def browser_tab(url: str, link: str = "") -> Iterator[BrowserTab]:
    """A new browser on the server at ``url``, once it shows the page of this path and query."""
    with chromium() as browser:
        yield BrowserTab(open_page(device(browser), f"{url}/{link}"))
