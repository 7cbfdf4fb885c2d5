import pytest
from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, settle
from musiclib.corpus.builtin import builtin_piece
from musiclib.score.io.style_file import style_bytes
from tests.browser.actions import (
    abc,
    download,
    downloaded_score,
    file,
    go_to,
    open_menu,
    picture,
    press,
    selection,
    upload,
)
from tests.notation import musicxml, note

HOSTILE_TITLE = "<img src=x> **bold** [link](x) :red[a] :smile: $x$ www.example.com"


def test_upload_change_download_and_upload_the_picture(visit, data):
    page = visit("/score")
    assert loudness(page) > 0.5
    expect(page.get_by_alt_text("Sheet music")).to_be_visible()

    upload(page, file("PRELUDE.MXL", (data / "scores/wtc/02-C-minor.mxl").read_bytes()))
    expect(page.get_by_text("C minor, 4/4, shown in A minor")).to_be_visible()
    assert picture(page).height > 26
    page.get_by_text("Fold to two octaves").click()
    settle(page)
    assert picture(page).height == 26  # 24 rows, a gap and the rests
    assert loudness(page) > 0.5

    other = visit("/score")
    upload(other, file(*download(page, "PNG")))
    expect(other.get_by_text("A minor, 4/4")).to_be_visible()
    assert picture(other) == picture(page)


def test_a_picture_of_every_voice_comes_back_whole_and_downloads_say_what_they_hold(visit):
    page = visit("/score?voices=true")
    chorale = downloaded_score(page, "MusicXML")
    other = visit("/score")
    open_menu(other, "Download")
    expect(other.get_by_text("the melody alone, in A minor")).to_be_visible()
    upload(other, file(*download(page, "PNG")))
    assert sorted(downloaded_score(other, "MusicXML").notes()) == sorted(chorale.notes())


def test_a_file_saved_again_replaces_the_old_version_and_keeps_its_tempo_changes(visit):
    page = visit("/score")
    upload(page, abc("हिन्दी", head="M:4/4\nQ:1/4=60\n"))
    upload(page, abc("हिन्दी", "CEGc|AFDB|[Q:1/4=240]cGEG|FDC2|", head="M:2/2\nQ:1/4=120\n"))
    expect(page.get_by_text("C major, 2/2")).to_be_visible()
    assert page.locator("audio").evaluate("audio => audio.duration") == pytest.approx(6.3, abs=0.3)
    assert download(page, "MIDI")[0].startswith("हिन्दी")
    go_to(page, "Generate")
    choose(page, "Training music", "My own pieces")
    expect(selection(page).get_by_text("हिन्दी")).to_have_text(["हिन्दी (2)"])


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
    upload(page, file("**www.example.com**.xml", b"<score-partwise><part>"))
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("cannot be read: its XML is cut short")
    assert alert.locator("a, strong").count() == 0
    assert loudness(page) > 0.5


def test_an_upload_follows_its_visitor_alone_and_its_title_stays_text(visit):
    page = visit("/score")
    title = f"<movement-title><![CDATA[{HOSTILE_TITLE}]]></movement-title>"
    upload(page, file("tune.xml", musicxml([note(each) for each in "CEGC"], head=title).encode()))
    page.get_by_role("link", name="Generate").click()
    choose(page, "Training music", "My own pieces")
    settle(page)
    assert page.locator("img[src=x], a[href=x], a[href*=example], .katex").count() == 0
    page.get_by_role("link", name="Score").click()
    expect(page.get_by_role("combobox").first).to_have_value(HOSTILE_TITLE)

    stranger = visit("/score?" + page.url.partition("?")[2])
    expect(stranger.get_by_role("combobox").first).to_have_value("")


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


def test_surprise_is_shown_asked_about_and_linked_to(visit):
    page = visit("/score")
    upload(page, abc("Wrong note", "CCGG|AAG2|FFEE|DDC2|CCGG|AAG2|FF^AE|DDC2-|C4|"))
    plain_picture = picture(page)
    page.get_by_text("Surprise", exact=True).click()
    settle(page)
    assert picture(page).height > plain_picture.height
    press(page, "bar 7, beat 3")
    expect(page.get_by_text("A#4 at bar 7, beat 3 had probability")).to_be_visible()
    expect(page.get_by_text("The likeliest were E4")).to_be_visible()
    assert download(page, "CSV")[1].count(b"\n") == 29
    assert "column=24" in page.url


def test_a_saved_style_is_uploaded_as_the_listener_and_ranked(visit):
    page = visit("/score?surprise=true&music=jigs&whose=true")
    expect(page.get_by_text("The nearest is Bach chorales")).to_be_visible()
    style = style_bytes([builtin_piece("Bach: Chorale, BWV 66.6").transposed(2)])
    upload(page, file("mine.npz", style), label="your own scores")
    expect(page.get_by_text("The nearest is Your training music")).to_be_visible()
    expect(page.get_by_text("does not carry your uploads")).to_be_visible()
