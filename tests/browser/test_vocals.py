"""The Vocals page, in Chromium."""

import io
import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from benchmarks.browser import (
    CHROMIUM,
    CHROMIUM_OPTIONS,
    choose,
    device,
    loudness,
    open_page,
    serve,
    settle,
)
from musiclib.audio.decode import decode
from musiclib.files import PACKAGE_DATA
from musiclib.vocals.labels import parse_labels
from tests.browser.actions import download, file, open_menu, relative, upload

EXAMPLE = PACKAGE_DATA / "vocal_example.mp3"


def flac(name, samples):
    content = io.BytesIO()
    soundfile.write(content, samples / 2, 16_000, format="FLAC")
    return file(name, content.getvalue())


def segments(page):
    return page.locator(".marks button")


def verdict(page):
    return page.locator(".st-key-verdict h3")


def downloaded(page, label):
    return parse_labels(download(page, label)[1].decode(), label)


def type_time(page, cell, text):
    page.get_by_label(cell, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def now_s(page):
    return page.locator("audio").evaluate("audio => audio.currentTime")


def test_the_example_plays_by_segment_and_by_kind(visit):
    page = visit("/vocals?detector=junk&smoothing=junk")
    expect(verdict(page)).to_contain_text("Vocal: a voice is heard")
    assert loudness(page) > 0.5
    found = downloaded(page, "Audacity labels")
    assert segments(page).all_inner_texts() == [each.label for each in found]

    segments(page).nth(3).click()
    page.wait_for_function(
        f"document.querySelector('audio').currentTime > {found[3].start_s}", timeout=3000
    )
    page.get_by_role("radio", name="Vocal", exact=True).click()
    settle(page)
    page.get_by_role("slider", name="Timeline").press("Home")
    page.wait_for_function("document.querySelector('audio').currentTime > 3.5", timeout=3000)

    page.get_by_role("slider", name="Smoothing").press("End")
    expect(segments(page)).to_have_count(5)
    assert len(found) > 5


def test_a_real_song_and_its_corrections(visit, data):
    page = visit("/vocals")
    upload(page, data / "vocals/jamendolyrics/fantasma_los_rombos.opus")
    expect(page.get_by_text("First vocal: 0:17")).to_be_visible()
    assert loudness(page) > 0.1
    before = verdict(page).inner_text()

    page.get_by_text("Correct the segments").click()
    type_time(page, "Start of segment 2", "0:05")
    expect(page.get_by_text("First vocal: 0:05")).to_be_visible()
    assert verdict(page).inner_text() != before
    page.get_by_label("Start of segment 2", exact=True).fill("12,5")
    assert downloaded(page, "CSV")[1].start_s == 12.5  # pressed straight after typing

    late = page.get_by_label("Label of segment 30")
    late.scroll_into_view_if_needed()
    place = late.bounding_box()
    type_time(page, "End of segment 30", "1")
    expect(page.get_by_text("end after it starts")).to_be_visible()
    assert late.bounding_box() == place
    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
        settle(page)
    expect(verdict(page)).to_have_text(before)


def test_many_uploads_go_on_past_a_bad_one_and_stay_private(visit, tmp_path):
    page = visit("/vocals")
    sound = decode(EXAMPLE, 16_000)
    broken = {"name": "**b** <i>.mp3", "mimeType": "audio/mpeg", "buffer": b"Not a song."}
    files = [flac("hush.flac", np.zeros(9_000)), broken, flac("piano.flac", sound[:56_000])]
    for each in files:
        (tmp_path / each["name"]).write_bytes(each["buffer"])
    (tmp_path / "huge.wav").write_bytes(bytes(55_000_000))
    upload(page, [tmp_path / name for name in ("huge.wav", *(each["name"] for each in files))])
    expect(page.get_by_text("huge.wav")).to_be_visible()
    expect(page.get_by_text("**b** <i>.mp3 is damaged")).to_be_visible()
    expect(page.get_by_text("This recording is silent")).to_be_visible()
    rows = page.get_by_role("table", name="Your songs").locator("tbody tr")
    expect(rows).to_have_text([re.compile("hush.flacsilent"), re.compile("piano.flacinstrumental")])
    page.get_by_role("button", name="Confidence").click()
    expect(rows.first).to_contain_text("piano.flac")
    assert b"piano.flac,instrumental" in download(page, "This table")[1]
    choose(page, "Recording", "piano.flac")
    expect(verdict(page)).to_contain_text("Instrumental: no voice")
    stranger = visit(relative(page))
    expect(stranger.get_by_text("This link needs an uploaded recording")).to_be_visible()
    assert "piano.flac" not in stranger.content()


def test_a_clicked_segment_does_not_hold_the_player(visit):
    page = visit("/vocals")
    segments(page).nth(1).click()
    page.locator("audio").evaluate("audio => (audio.currentTime = 20)")
    page.wait_for_function("document.querySelector('audio').currentTime > 20.3")

    segments(page).nth(7).click()
    upload(page, flac("short.flac", decode(EXAMPLE, 16_000)[:160_000]))
    page.locator("audio").evaluate("audio => audio.play()")
    page.wait_for_function("document.querySelector('audio').currentTime > 0.3")
    assert now_s(page) < 8


def test_a_link_carries_corrections_to_the_example(visit):
    page = visit("/vocals?correct=true")
    page.get_by_label("Label of segment 1", exact=True).select_option("vocal")
    page.get_by_label("Start of a new segment").fill("14")
    type_time(page, "End of a new segment", "0:15.5")
    assert (14, 15.5) in [(each.start_s, each.end_s) for each in downloaded(page, "CSV")]
    assert downloaded(visit(relative(page)), "CSV") == downloaded(page, "CSV")


def test_both_detectors_and_the_clusters(visit, data):
    with serve(environment={"MUSICLIB_YAMNET": str(data / "yamnet/yamnet.tflite")}) as server:
        page = visit("/vocals?detector=YAMNet", url=server.url)
        assert all(each.start_s % 1 == 0 for each in downloaded(page, "CSV"))
        page.get_by_text("Compare the two detectors").click()
        expect(page.get_by_text(re.compile(r"agree on [89]\d%"))).to_be_visible()
        page.get_by_text("See the two clusters").click()
        expect(page.locator(".scatterlayer .point")).to_have_count(35)


def test_without_yamnet_the_page_says_why_and_goes_on(visit, tmp_path):
    with serve(environment={"MUSICLIB_YAMNET": str(tmp_path / "gone")}) as server:
        page = visit("/vocals?detector=YAMNet", url=server.url)
        expect(page.get_by_text("names a file that does not exist")).to_be_visible()
        expect(verdict(page)).to_contain_text("Vocal: a voice is heard")


@pytest.fixture
def microphone(browser, tmp_path, data):
    """A browser whose microphone hears a real song, from its first verse."""
    song = decode(data / "vocals/jamendolyrics/fantasma_los_rombos.opus", 48_000)
    soundfile.write(path := tmp_path / "heard.wav", song[18 * 48_000 : 30 * 48_000] / 2, 48_000)
    options = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    options += [f"--use-file-for-fake-audio-capture={path}", *CHROMIUM_OPTIONS]
    with browser.browser_type.launch(executable_path=CHROMIUM, args=options) as listening:
        yield listening


def test_recording_from_the_microphone(microphone, server):
    page = open_page(device(microphone), f"{server.url}/vocals")
    open_menu(page, "Record")
    page.get_by_test_id("stAudioInputActionButton").click()
    expect(page.get_by_test_id("stAudioInputWaveformTimeCode")).to_contain_text(
        re.compile("0:0[3-9]")
    )
    page.get_by_role("button", name="Stop recording").click()
    expect(page.get_by_text("The synthetic voice, which")).to_be_hidden()
    expect(verdict(page)).to_contain_text("Vocal: a voice is heard")
    assert loudness(page) > 0.01
