import base64
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, serve, settle
from musiclib import read_score
from tests.mirror import serve_lieder
from tests.notation import musicxml, note

HOSTILE_TITLE = "<img src=x> **bold** [link](x) :red[a] :smile: $x$ www.example.com"


def picture(page):
    source = page.locator(".picture img").first.get_attribute("src")
    return Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))


def upload(page, name, content):
    page.locator("input[type=file]").first.set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )
    settle(page)


def test_upload_change_download_and_upload_the_picture(visit, data, tmp_path):
    page = visit("/score")
    assert loudness(page) > 0.5
    expect(page.get_by_alt_text("Sheet music")).to_be_visible()

    upload(page, "PRELUDE.MXL", (data / "scores/wtc/02-C-minor.mxl").read_bytes())
    expect(page.get_by_text("C minor, 4/4, shown in A minor")).to_be_visible()
    assert picture(page).height > 26
    page.get_by_text("Fold to two octaves").click()
    settle(page)
    assert picture(page).height == 26  # 24 rows, a gap and the rests
    assert loudness(page) > 0.5

    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").click()
    download.value.save_as(tmp_path / "song.png")
    assert len(read_score(tmp_path / "song.png")) > 400
    other = visit("/score")
    upload(other, "song.png", (tmp_path / "song.png").read_bytes())
    expect(other.get_by_text("A minor, 4/4")).to_be_visible()
    assert picture(other).tobytes() == picture(page).tobytes()


def test_the_key_and_the_part_can_be_changed(visit):
    page = visit("/score")
    soprano = picture(page).tobytes()
    choose(page, "Part", "4. Bass")
    settle(page)
    assert picture(page).tobytes() != soprano
    choose(page, "Key", "D major")
    expect(page.get_by_text("D major, 4/4, shown in C major")).to_be_visible()


def test_a_broken_upload_gets_one_sentence_and_the_page_stays(visit):
    page = visit("/score")
    upload(page, "**www.example.com**.xml", b"<score-partwise><part>")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("cannot be read: its XML is cut short")
    assert alert.locator("a, strong").count() == 0
    assert loudness(page) > 0.5


def test_an_upload_follows_its_visitor_alone_and_its_title_stays_text(visit):
    page = visit("/score")
    title = f"<movement-title><![CDATA[{HOSTILE_TITLE}]]></movement-title>"
    upload(page, "tune.xml", musicxml([note(each) for each in "CEGC"], head=title).encode())
    page.get_by_role("link", name="Generate").click()
    choose(page, "Training music", "My own pieces")
    settle(page)
    assert page.locator("img[src=x], a[href=x], a[href*=example], .katex").count() == 0
    page.get_by_role("link", name="Score").click()
    expect(page.get_by_role("combobox").first).to_have_value(HOSTILE_TITLE)

    stranger = visit("/score?" + page.url.partition("?")[2])
    expect(stranger.get_by_role("combobox").first).to_have_value("Bach: Chorale, BWV 66.6")


def test_the_player_seeks_by_click_and_key_and_loops(visit):
    page = visit("/")
    audio, strip = page.locator("audio"), page.get_by_role("slider").first
    strip.click(position={"x": 500, "y": 50})
    clicked_s = audio.evaluate("audio => audio.currentTime")
    assert 5 < clicked_s < 15
    strip.press("ArrowRight")
    assert audio.evaluate("audio => audio.currentTime") > clicked_s
    column = strip.get_attribute("aria-valuenow")
    page.get_by_label("Loop").check()
    strip.press(" ")
    expect(strip).not_to_have_attribute("aria-valuenow", column)
    expect(audio).to_have_js_property("loop", True)
    expect(audio).to_have_js_property("paused", False)


@pytest.mark.parametrize("path", ["/", "/score", "/library", "/evidence"])
def test_each_page_opens_on_a_result_that_fits_a_phone(visit, path):
    page = visit(path, phone=True)
    expect(page.locator(".picture, .js-plotly-plot").first).to_be_visible()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_library_scores_can_be_found_fetched_seen_and_trained_on(visit, data, tmp_path):
    with serve_lieder(data) as mirror:
        settings = {"MUSICLIB_LIBRARY_URL": mirror.url, "MUSICLIB_CACHE": str(tmp_path)}
        with serve(environment=settings) as app:
            page = visit("/library?q=FAURE+3+songs+op+7", url=app.url)
            expect(page.get_by_text("CC0").first).to_be_visible()
            mirror.files.pop(next(path for path in mirror.files if "Op.7/2_Hymne" in path))
            page.get_by_role("button", name="Download all").click()
            expect(
                page.get_by_text("Hymne (3 Songs, Op.7, no. 2) was not downloaded")
            ).to_be_visible()
            page.get_by_role("button", name="See it as an image").click()
            expect(page.get_by_role("heading", name="Songs as images")).to_be_visible()
            settle(page)
            assert page.get_by_role("combobox").first.input_value().startswith("Fauré")

            page.get_by_role("link", name="Library").click()
            page.get_by_role("link", name="Write tunes from them").click()
            expect(page.get_by_test_id("stMultiSelect")).to_contain_text("Fauré")
            settle(page)
            assert loudness(page) > 0.5
