"""The pages as one app: links, history, lost connections, jobs and the memory budget."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import choose, device, loudness, serve, settle
from benchmarks.controls import Control, tours
from benchmarks.websocket_tab import websocket_tab
from tests.browser.actions import (
    abc,
    go_to,
    open_menu,
    picture,
    press,
    relative,
    relay_to,
    selection,
    upload,
)
from tests.browser.walk import PAGES, walk


def test_a_short_random_walk(browser, server):
    counts = walk(browser, server.url, seed=3, steps=25)
    assert sum("checked" in each for each in counts) >= 2


def test_the_benchmarks_tour_finds_every_control_and_meets_no_error(server):
    with websocket_tab(server.url) as tab:
        for page, controls in tours().items():
            for control in (Control("page", page), *controls):
                tab.use(control)
                assert not tab.errors(), control


@pytest.mark.parametrize("name", PAGES)
def test_each_page_opens_as_the_first_request_on_a_phone_and_asks_no_other_host(visit, name):
    with serve() as fresh:
        page = visit("/" + name.lower().removeprefix("home"), url=fresh.url, phone=True)
        expect(
            page.locator(".picture, .js-plotly-plot, .comparison, .st-key-addresses").first
        ).to_be_visible()
        main = page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
        assert page.locator("link[rel~=icon]").get_attribute("href").startswith("data:image/svg")
        assert page.get_by_role("link", name="Evidence", include_hidden=True).count()


def test_pages_keep_their_own_settings_and_back_leaves_the_page(visit):
    page = visit("/harmony?notes=D&notes=F&notes=A&seed=7")
    go_to(page, "Generate")
    for _ in range(2):
        press(page, "Another variation")
    tune = picture(page).tobytes()
    assert relative(page) == "/generate?seed=3"

    page.go_back()
    expect(page.get_by_role("heading", name="Dm holds")).to_be_visible()
    assert relative(page) == "/harmony?notes=D&notes=F&notes=A&seed=7"
    page.go_forward()
    go_to(page, "Harmony")
    go_to(page, "Generate")
    assert (relative(page), picture(page).tobytes()) == ("/generate?seed=3", tune)


def test_a_network_cut_loses_nothing_and_a_session_that_is_gone_is_named(visit):
    # A session is closed after half of this.
    settings = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "12"}
    with serve(environment=settings) as app, relay_to(app.url) as network:
        page = visit("/score", url=network.url)
        upload(page, abc("Mine"))
        network.cut(page, 1)
        choose(page, "Key", "G major")
        expect(page.get_by_text("G major, 4/4")).to_be_visible()
        expect(page.get_by_role("combobox").first).to_have_value("Mine")

        network.cut(page, 7)
        page.get_by_text("Every voice").click()
        expect(page.get_by_text("This link needs an uploaded score")).to_be_visible()
        expect(page.locator(".picture")).to_have_count(0)


def test_the_app_works_as_community_cloud_serves_it(browser):
    """By ``streamlit run``, with fast reruns, behind a proxy's path prefix and in a frame."""
    settings = {"STREAMLIT_RUNNER_FAST_RERUNS": "true", "STREAMLIT_SERVER_RUN_ON_SAVE": "true"}
    with (
        serve(environment=settings, script=Path(__file__).parents[2] / "app.py") as app,
        relay_to(app.url, prefix="/~/+") as proxy,
        device(browser) as laptop,
    ):
        host = laptop.new_page()
        frame = '<iframe src="/~/+/generate?seed=7" name="app" width="1340" height="740"></iframe>'
        host.route(
            f"{proxy.url}/", lambda route: route.fulfill(body=frame, content_type="text/html")
        )
        host.goto(proxy.url)
        page = host.frame("app")
        settle(page)
        assert loudness(page) > 0.5

        page.locator("input[type=file]").first.set_input_files(abc("Mine"))
        expect(selection(page)).to_contain_text("Mine")
        for _ in range(6):  # each in the midst of the last one's run
            page.get_by_role("slider", name="Markov order").press("ArrowRight")
            page.wait_for_timeout(30)
        settle(page)
        assert page.url.startswith(f"{proxy.url}/~/+/generate?")
        assert {"order=10", "seed=7"} <= set(page.url.partition("?")[2].split("&"))

        go_to(page, "Score")
        open_menu(page, "Download")
        with host.expect_download() as started:
            page.get_by_test_id("stPopoverBody").get_by_role("button", name="MIDI").click()
        assert started.value.path().read_bytes().startswith(b"MThd")
        assert loudness(page) > 0.5


def test_a_link_to_an_upload_tells_both_sides_and_works_with_the_same_file(visit):
    page = visit("/generate?model=plain")
    upload(page, abc("Secret"))
    expect(page.get_by_text("does not carry your uploads")).to_be_visible()
    assert "Secret" not in page.url

    other = visit(relative(page))
    expect(other.get_by_text("This link needs an uploaded score")).to_be_visible()
    assert not other.locator(".picture").count()
    assert "Secret" not in other.content()
    upload(other, abc("Secret"))
    assert picture(other).tobytes() == picture(page).tobytes()


def test_choices_on_one_page_follow_to_the_others(visit):
    page = visit("/score")
    upload(page, abc("First"))
    choose(page, "Piece", "Bach: Chorale")
    choose(page, "Part", "4. Bass")
    settle(page)
    choose(page, "Key", "A major")
    settle(page)
    go_to(page, "Generate")
    upload(page, abc("Second", "GABc|dBG2|"))
    selection(page).locator("input").fill("Bach: Chorale")
    page.get_by_role("option", name="Bach: Chorale").click()
    page.keyboard.press("Escape")
    settle(page)
    go_to(page, "Harmony")
    press(page, "Train", "tab")
    for name in ("First", "Second", "BWV 66.6 · part 4 · A major"):
        expect(selection(page)).to_contain_text(name)


def test_training_survives_a_change_of_page_and_says_when_it_is_stopped(visit):
    page = visit("/harmony?view=Train&size=256&window=12")
    page.get_by_role("button", name="Train").click()
    page.get_by_role("button", name="Stop", exact=True).last.click()
    expect(page.get_by_text("Training word2vec was stopped")).to_be_visible()

    page.get_by_role("slider", name="Size").press("Home")
    settle(page)
    page.get_by_role("button", name="Train").click()
    go_to(page, "Score")
    expect(page.get_by_text("Training word2vec was stopped")).to_be_visible()
    press(page, "Dismiss")
    go_to(page, "Harmony")
    expect(page.get_by_text("slices in 2 dimensions")).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_a_full_server_says_so(visit):
    with serve(environment={"MUSICLIB_MEMORY_MB": "150"}) as full:
        expect(visit("/score", url=full.url).get_by_text("all the visitors")).to_be_visible()


def test_an_upload_leaves_nothing_on_the_disk(visit, tmp_path):
    with serve(environment={"TMPDIR": str(tmp_path)}) as app:
        page = visit("/score", url=app.url)
        upload(page, abc("Padded", "CEGc|\n" + "% remark\n" * 200_000))
        expect(page.get_by_role("combobox").first).to_have_value("Padded")
        assert loudness(page) > 0.5
        held = [each.readlink() for each in Path(f"/proc/{app.pid}/fd").glob("*")]
        assert not [*tmp_path.iterdir(), *(each for each in held if tmp_path in each.parents)]
