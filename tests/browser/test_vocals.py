"""The Vocals page, in Chromium."""

import io
import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, choose, loudness, open_page, serve, settle
from musiclib.audio.decode import decode
from musiclib.files import PACKAGE_DATA
from musiclib.vocals.labels import parse_labels

EXAMPLE = PACKAGE_DATA / "vocal_example.mp3"


def flac(name, samples):
    file = io.BytesIO()
    soundfile.write(file, samples / 2, 16_000, format="FLAC")
    return {"name": name, "mimeType": "audio/flac", "buffer": file.getvalue()}


def upload(page, files):
    page.locator("input[type=file]").set_input_files(files)
    settle(page)


def segments(page):
    return page.locator(".marks button")


def verdict(page):
    return page.get_by_role("heading", name="Verdict")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    return parse_labels(download.value.path().read_text(), label)


def edit_cell(page, row, column, text):
    """The table is drawn on a canvas, so a cell is found by its place."""
    table, editor = page.get_by_test_id("stDataFrame"), page.locator(".gdg-clip-region input")
    place = {"x": table.bounding_box()["width"] * (column + 0.5) / 3, "y": 52 + 35 * row}
    table.hover(position=place)
    for _ in range(8):  # One click selects the cell, and a later one opens it.
        if not editor.count():
            table.click(position=place)
            page.wait_for_timeout(400)
    editor.fill(text)
    page.wait_for_timeout(200)
    editor.press("Enter")
    settle(page)


def test_the_example_plays_by_segment_and_by_kind(visit):
    page = visit("/vocals?detector=junk&smoothing=junk")
    expect(verdict(page)).to_contain_text("Verdict: vocal")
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
    edit_cell(page, 1, 0, "5")
    expect(page.get_by_text("First vocal: 0:05")).to_be_visible()
    assert verdict(page).inner_text() != before
    edit_cell(page, 0, 2, "vocal")
    expect(page.get_by_text("First vocal: 0:00")).to_be_visible()
    assert downloaded(page, "CSV")[0].label == "vocal"
    edit_cell(page, 1, 1, "1")
    expect(page.get_by_text("end after it starts")).to_be_visible()
    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
        settle(page)
    expect(verdict(page)).to_have_text(before)


def test_many_uploads_go_on_past_a_bad_one_and_stay_private(visit):
    page = visit("/vocals")
    sound = decode(EXAMPLE, 16_000)
    broken = {"name": "**b** <i>.mp3", "mimeType": "audio/mpeg", "buffer": b"Not a song."}
    upload(page, [flac("piano.flac", sound[:56_000]), broken, flac("hush.flac", np.zeros(9_000))])
    expect(page.get_by_text("**b** <i>.mp3 is damaged")).to_be_visible()
    expect(page.get_by_text("This recording is silent")).to_be_visible()
    rows = page.get_by_test_id("stDataFrame").locator("tbody tr")
    expect(rows).to_have_text([re.compile("piano.flacinstrumental"), re.compile("hush.flacsilent")])
    choose(page, "Recording", "piano.flac")
    expect(verdict(page)).to_contain_text("100% instrumental")
    assert "piano.flac" not in visit("/vocals").content()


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
        expect(verdict(page)).to_contain_text("Verdict: vocal")


@pytest.fixture
def microphone(browser, tmp_path):
    """A browser whose microphone hears the example's singing."""
    soundfile.write(path := tmp_path / "heard.wav", decode(EXAMPLE, 48_000)[192_000:] / 2, 48_000)
    options = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    options += [f"--use-file-for-fake-audio-capture={path}", "--disable-background-networking"]
    with browser.browser_type.launch(executable_path=CHROMIUM, args=options) as listening:
        yield listening


def test_recording_from_the_microphone(microphone, server):
    page = open_page(microphone, f"{server.url}/vocals")
    page.get_by_test_id("stPopoverButton").click()
    page.get_by_test_id("stAudioInputActionButton").click()
    expect(page.get_by_test_id("stAudioInputWaveformTimeCode")).to_contain_text(
        re.compile("0:0[3-9]")
    )
    page.get_by_role("button", name="Stop recording").click()
    expect(page.get_by_text("The synthetic voice, which")).to_be_hidden()
    expect(verdict(page)).to_contain_text("Verdict: vocal")
    assert loudness(page) > 0.01
