import json
import re

from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, settle
from musiclib import read_score
from musiclib.corpus.builtin import corpus_folder
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import load_embedding, parse_embedding
from tests.browser.actions import download, downloaded_score, file, press, upload

SONG = corpus_folder() / "schumann_robert" / "dichterliebe_no2.xml"


def open_tab(page, name):
    press(page, name, "tab")


def click_name(page, name):
    box = page.locator(".textpoint").get_by_text(name, exact=True).bounding_box()
    page.locator("audio").evaluate("audio => (audio.onplay = () => (audio.wasPlayed = true))")
    page.locator("audio").evaluate("audio => { audio.pause(); audio.wasPlayed = false }")
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("heading", name=re.compile(f"^{name} holds"))).to_be_visible()
    page.wait_for_function("(a => a.wasPlayed ?? a.played.length)(document.querySelector('audio'))")
    settle(page)


def test_the_map_plays_a_clicked_chord_and_lists_its_neighbours(visit):
    page = visit("/harmony?vectors=junk&notes=H&view=%3Cb%3E")
    for name in ("G", "Dm", "F#", "A", "Eb", "A", "A"):
        click_name(page, name)
    assert loudness(page) > 0.5
    nearest = load_embedding().neighbours("A")[0].name
    first = page.locator(".st-key-nearest button").first
    expect(first).to_contain_text(nearest)
    first.click()
    expect(page.get_by_role("heading", level=3)).to_contain_text(nearest)


def test_a_progression_is_built_from_what_comes_next(visit):
    page = visit("/harmony?notes=G&notes=B&notes=D&notes=F")
    for shown in ("G7 → C", "G7 → C → G"):
        page.locator(".st-key-next button").first.click()
        expect(page.locator(".st-key-progression")).to_contain_text(shown)
        settle(page)
    assert loudness(page, 1) > 0.5
    assert "chords=G7&chords=C&chords=G" in page.url


def test_an_upload_is_compared_with_a_set_that_ships(visit):
    page = visit("/harmony?view=Compare")
    expect(page.locator(".st-key-compare-Chords .bars .point")).to_have_count(20)
    choose(page, "with", "Pieces that I choose")
    upload(page, SONG, "the second set")
    expect(page.get_by_text("in the major passages of 1 piece.")).to_be_visible(timeout=30_000)
    expect(page.locator(".st-key-compare-Chords")).to_contain_text("Your second set")
    page.get_by_text("Distance from the tonic").click()
    expect(page.locator(".st-key-compare-distances")).to_contain_text("Your second set")


def test_the_experiments_follow_their_controls(visit):
    page = visit("/harmony?view=Chords")
    expect(page.get_by_text("in 12 of the 12 major keys")).to_be_visible()
    choose(page, "Tonic", "E minor")
    expect(page.get_by_text("Hear Em go to V (B), iv (Am), ♭III (G)")).to_be_visible()
    expect(page.locator(".bars .point")).to_have_count(23)

    open_tab(page, "Keys")
    expect(page.locator(".heatmaplayer image")).to_have_count(3)
    ours = page.locator(".heatmaplayer image").first.get_attribute("href")
    page.get_by_text("Paper’s settings").click()
    expect(page.locator(".heatmaplayer image").first).not_to_have_attribute("href", ours)

    open_tab(page, "Analogy")
    choose(page, "as", "Bb")
    expect(page.get_by_text("Rotating G gives F right")).to_be_visible()
    open_tab(page, "Chords")
    expect(page.get_by_text("Hear Em go to V (B)")).to_be_visible()


def test_an_upload_is_replaced_and_followed(visit):
    page = visit("/harmony?view=Replace")
    upload(page, {"name": "x.mid", "mimeType": "audio/midi", "buffer": b"no music"}, "Or upload")
    expect(page.get_by_test_id("stAlert")).to_contain_text("x.mid cannot be read")
    upload(page, SONG, "Or upload")
    expect(page.get_by_text("pitch classes are in A major")).to_be_visible()
    settle(page)
    after = page.locator(".st-key-player-after img")
    picture = after.get_attribute("src")
    page.get_by_role("slider", name="Neighbours considered").press("Home")
    expect(after).not_to_have_attribute("src", picture)
    settle(page)
    assert min(loudness(page, 0), loudness(page, 1)) > 0.5
    saved = downloaded_score(page, "MusicXML")
    old, new = beat_slices(read_score(SONG)), beat_slices(saved)
    assert (old != new)[old > 0].all()

    open_tab(page, "Follow a piece")
    expect(page.get_by_role("button", name="A major").first).to_be_visible()
    page.locator(".st-key-player-follow .picture").press("End")
    expect(page.get_by_text("here, which is I in A major")).to_be_visible()
    expect(page.get_by_alt_text("Sheet music with numerals")).to_be_visible()
    assert len(json.loads(download(page, "as JSON")[1])["beats"]) == len(old)
    assert loudness(page) > 0.5


def test_a_visitor_trains_saves_and_loads_vectors_that_no_one_else_sees(visit):
    page = visit("/harmony?view=Train&size=8&vocabulary=100")
    upload(page, SONG, "your own scores")
    expect(page.get_by_text("Pieces", exact=True)).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("100 slices in 8 dimensions, from 1 piece in")).to_be_visible()
    settle(page)
    saved = file(*download(page, "Musiclib file"))
    assert parse_embedding(saved["buffer"], "saved").vectors.shape == (100, 8)

    other = visit("/harmony?view=Train&vectors=Yours")
    expect(other.get_by_text("This link needs")).to_be_visible()
    upload(other, SONG, "Load a Musiclib file")
    expect(other.get_by_test_id("stAlertContentError")).to_contain_text("not an embedding")
    upload(other, saved, "Load a Musiclib file")
    expect(other.get_by_text("100 slices in 8 dimensions")).to_be_visible()
