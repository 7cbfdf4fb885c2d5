"""The Lesson and Evidence pages."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.actions import press, relay_to


def test_an_exercise_opens_its_settings_behind_a_proxy_and_back_returns_to_it(visit, server):
    with relay_to(server.url, prefix="/~/+") as proxy:  # as on Community Cloud
        page = visit("/~/+/lesson?exercise=3", url=proxy.url)
        press(page, "Next: 4. Give it more music")
        page.get_by_role("link", name="20 pieces").click()
        expect(page.locator(".picture")).to_be_visible()
        settle(page)
        address = urlsplit(page.url)
        assert address.path == "/~/+/generate"
        assert parse_qs(address.query).items() >= {"pieces": ["20"], "key": ["C major"]}.items()

        page.go_back()
        expect(page.get_by_role("link", name="100 pieces")).to_be_visible()
        assert page.url == f"{proxy.url}/~/+/lesson?exercise=4"


def test_every_topic_of_the_evidence_fits_a_phone(visit):
    page = visit("/evidence", phone=True)
    for tab in page.get_by_role("tab").all():
        tab.click()
        settle(page)
        cells = page.locator(".comparison :is(td, th)")
        assert cells.count()
        assert cells.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
