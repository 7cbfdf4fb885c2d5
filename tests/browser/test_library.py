import pytest
from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, serve, settle
from musiclib import search_library
from tests.browser.actions import go_to, picture, press, relative, selection
from tests.mirror import serve_lieder


@pytest.fixture(scope="module")
def mirror(data):
    with serve_lieder(data) as running:
        yield running


@pytest.fixture(scope="module")
def app(mirror, browser, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    with serve(
        environment={"MUSICLIB_LIBRARY_URL": mirror.url, "MUSICLIB_CACHE": cache}
    ) as running:
        yield running


def search(page, words):
    page.get_by_role("textbox").fill(words)
    page.get_by_role("textbox").press("Enter")
    settle(page)


def test_scores_are_found_fetched_corrected_and_trained_on(visit, mirror, app):
    page = visit("/library?q=FAURE+3+songs+op+7", url=app.url)
    expect(page.get_by_text("CC0").first).to_be_visible()
    mirror.files.pop(next(path for path in mirror.files if "Op.7/2_Hymne" in path))
    press(page, "Download all")
    expect(page.get_by_text("Hymne (3 Songs, Op.7, no. 2) was not downloaded")).to_be_visible()
    press(page, "See it as an image")
    assert page.get_by_role("combobox").first.input_value().startswith("Fauré")
    choose(page, "Key", "F# major")
    settle(page)

    go_to(page, "Library")
    press(page, "Write tunes from them")
    expect(selection(page)).to_contain_text("F# major")
    assert loudness(page) > 0.5
    assert picture(visit(relative(page), url=app.url)) == picture(page)

    stranger = visit("/generate?music=Library+downloads", url=app.url)
    expect(stranger.get_by_text("Download some scores first")).to_be_visible()


def test_ticks_add_up_over_searches_and_every_result_can_be_reached(visit, app):
    page = visit("/library?q=schubert", url=app.url)
    press(page, "Page 5")
    expect(page.get_by_text("showing 101 to 112")).to_be_visible()
    for words in ("krähe", "brahms wiegenlied", "wolf"):
        search(page, words)
        page.get_by_test_id("stCheckbox").first.locator("label").click()
        settle(page)
    page.get_by_role("button", name="Download 3 ticked").click()
    search(page, "mazurkas")  # while they are on their way
    expect(page.get_by_text("Downloaded: 3")).to_be_visible()


def test_a_link_to_a_library_score_fetches_it(visit, app):
    page = visit(f"/score?piece=library-{search_library('schubert forelle')[0].id}", url=app.url)
    assert "Forelle" in page.get_by_role("combobox").first.input_value()
    assert loudness(page) > 0.5
