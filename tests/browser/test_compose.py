"""Drawing, writing and harmonizing on the Compose page, and the player's time-true switch."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, settle
from benchmarks.drawing import click_to_sound_ms, grid_point, listen
from musiclib.score.io.read import parse_scores
from musiclib.score.theory import Key, Meter
from musiclib.ui.compose.link import opening_sketch
from musiclib.ui.compose.sketch import Sketch
from tests.browser.actions import download, downloaded_score, go_to, open_menu, press, relative

EMPTY = "/compose?tune=" + Sketch((), 4, Key(), Meter()).encoded()


def linked(page):
    """The sketch in the page's address."""
    settle(page)
    texts = parse_qs(urlsplit(page.url).query).get("tune")
    return Sketch.decoded(texts[0]) if texts else opening_sketch()


def notes(page):
    return linked(page).score().notes()


def drag(page, start, end):
    page.mouse.move(*grid_point(page, *start))
    page.mouse.down()
    page.mouse.move(*grid_point(page, *end), steps=3)
    page.mouse.up()


def test_the_mouse_draws_and_each_note_sounds_with_no_server(visit):
    page = visit(EMPTY)
    listen(page)
    page.context.set_offline(True)
    try:
        assert click_to_sound_ms(page, 0.1, 67) is not None
    finally:
        page.context.set_offline(False)
    drag(page, (2.1, 69), (3.8, 69))  # a long note
    page.mouse.click(*grid_point(page, 5.1, 72))
    drag(page, (5.2, 72), (6.2, 74))  # moved
    drag(page, (0.95, 67), (1.3, 67))  # lengthened
    drawn = [(0, 1.5, 67), (2, 2, 69), (6, 1, 74)]
    assert notes(page) == drawn

    page.mouse.click(*grid_point(page, 2.5, 69))
    assert notes(page) == [drawn[0], drawn[2]]
    page.keyboard.press("Control+z")
    assert notes(page) == drawn
    assert loudness(page) > 0.5
    go_to(page, "Home")
    go_to(page, "Compose")
    press(page, "Redo")
    assert notes(page) == [drawn[0], drawn[2]]


def test_the_keyboard_draws_and_a_change_of_meter_can_be_undone(visit):
    page = visit(EMPTY)
    grid = page.get_by_role("application")
    for key in ("c", "e", "ArrowUp", "Enter", "Shift+ArrowRight", "Alt+ArrowUp", "Home", "Delete"):
        grid.press(key)
    assert notes(page) == [(1, 1, 76), (2, 1.5, 78)]
    open_menu(page, "Key and time")
    choose(page, "Meter", "6/8")
    assert linked(page).meter == Meter(6, 8)
    grid.press("Control+z")
    assert linked(page).meter == Meter()


def test_a_finger_draws(visit):
    page = visit(EMPTY, phone=True)
    page.get_by_role("application").scroll_into_view_if_needed()
    page.touchscreen.tap(*grid_point(page, 1.2, 72))
    page.touchscreen.tap(*grid_point(page, 3.2, 71))
    page.touchscreen.tap(*grid_point(page, 3.3, 71))
    touch = page.context.new_cdp_session(page)
    for kind, place in (("touchStart", (1.2, 72)), ("touchMove", (2.2, 76)), ("touchEnd", None)):
        points = [dict(zip("xy", grid_point(page, *place), strict=True))] if place else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert notes(page) == [(2, 1, 76)]
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_takes_change_only_their_bars_and_the_link_holds_the_one_on_show(visit):
    page = visit("/compose")
    own = opening_sketch().notes
    page.get_by_role("button", name="Bar 2", exact=True).click()
    page.get_by_role("button", name="Bar 3", exact=True).press("Shift+Enter")
    press(page, "Vary bars 2–3")
    first = linked(page)
    page.wait_for_function("!document.querySelector('audio').paused")
    page.get_by_text("Take 2").click()
    expect(page.locator(".tune .model").first).to_be_visible()
    second = linked(page)
    assert len({own, first.notes, second.notes}) == 3
    for take in (first, second):
        assert [n for n in take.notes if not n.is_models] == [
            n for n in own if not 96 <= n.onset < 288
        ]
    assert downloaded_score(visit(relative(page))).notes() == second.score().notes()

    press(page, "Keep")
    press(page, "Continue")
    longer = linked(page)
    assert longer.notes[: len(second.notes)] == second.notes
    assert longer.bar_at(longer.notes[-1].end - 1) == 8


def test_a_pin_holds_through_other_readings_and_every_file_has_the_harmony(visit):
    page = visit("/compose")
    press(page, "Harmonize")
    page.locator(".chord select").nth(1).select_option("vi")
    press(page, "Another harmony")
    expect(page.locator(".chord.pinned")).to_contain_text("vi")
    page.wait_for_function("!document.querySelector('audio').paused")
    for label in ("MIDI", "MusicXML"):
        score = downloaded_score(page, label)
        assert score.only_part(0).notes() == opening_sketch().score().notes()
        assert (1, 2) in [(at, pitch % 12) for at, _, pitch in score.only_part(3).notes()]
    assert len(downloaded_score(page, "PNG")) > 40
    assert download(page, "WAV")[1].startswith(b"RIFF")
    assert len(download(page, "MP3")[1]) > 20_000


def test_a_download_pressed_straight_after_an_edit_holds_it(visit):
    page = visit("/compose")
    open_menu(page, "Download")
    button = page.get_by_test_id("stDownloadButton").filter(has_text="MIDI").locator("button")
    edit_and_press = """(view, button) => {
        view.dispatchEvent(new KeyboardEvent('keydown', {key: 'Delete'}));
        button.click();
    }"""
    with page.expect_download() as started:
        page.get_by_role("application").evaluate(edit_and_press, button.element_handle())
    midi = started.value.path().read_bytes()
    assert parse_scores(midi, "tune.mid")[0].notes() == opening_sketch().score().notes()[1:]


def test_the_sound_plays_on_through_an_edit(visit):
    page = visit("/compose")
    sound = page.locator("audio").first
    sound.evaluate("audio => { audio.playbackRate = 0.1; audio.currentTime = 6; audio.play() }")
    page.mouse.click(*grid_point(page, 31.1, 65))
    page.wait_for_function("(a => a.duration > 19 && !a.paused)(document.querySelector('audio'))")
    assert 6 <= sound.evaluate("audio => audio.currentTime") < 19


def test_a_damaged_link_says_so(visit):
    page = visit(EMPTY[:-9])
    expect(page.get_by_text("cut short, damaged")).to_be_visible()


def test_width_becomes_time_and_the_address_keeps_it(visit):
    page = visit("/generate?music=Irish+jigs")
    page.get_by_label("Width is time").check()
    settle(page)
    other = visit(relative(page))
    expect(other.get_by_label("Width is time")).to_be_checked()
    duration_s = other.locator("audio").first.evaluate("audio => audio.duration")
    other.locator("audio").first.evaluate("audio => audio.currentTime = 3")
    left = other.locator(".playhead").first
    expect(left).not_to_have_css("left", "0px")
    share = left.evaluate("line => parseFloat(line.style.left) / 100")
    assert share == pytest.approx(3 / (duration_s - 0.25), abs=0.005)
    expect(other.locator(".picture canvas").first).to_be_visible()


@pytest.mark.parametrize("path", ["/score", "/generate"])
def test_a_tune_from_another_page_opens_on_the_grid(visit, path):
    page = visit(path)
    shown = downloaded_score(page)
    press(page, "Edit in Compose")
    assert linked(page).score().in_c().pitch.tolist() == shown.in_c().pitch.tolist()
