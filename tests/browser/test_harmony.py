import re

from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, settle
from musiclib import read_score
from musiclib.corpus.builtin import corpus_folder
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import load_embedding

SONG = corpus_folder() / "schumann_robert" / "dichterliebe_no2.xml"


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def upload(page, label, file):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label)
    box.locator("input").set_input_files(file)


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename


def click_on_map(page, name):
    major = page.locator(".scatterlayer .trace").filter(has=page.get_by_text("Eb", exact=True))
    index = major.locator(".textpoint").all_text_contents().index(name)
    major.locator(".point").nth(index).click(force=True)
    expect(page.get_by_role("heading", name=re.compile(f"^{name} holds"))).to_be_visible()
    page.wait_for_function("document.querySelector('audio').played.length")
    settle(page)


def test_the_map_plays_a_clicked_chord_and_lists_its_neighbours(visit):
    page = visit("/harmony?show=Triads&vectors=junk&notes=H&view=%3Cb%3E")
    for name in ("A", "Eb", "A"):
        click_on_map(page, name)
    assert loudness(page) > 0.5
    nearest = load_embedding().neighbours("A")[0].name
    first = page.locator(".st-key-nearest button").first
    expect(first).to_contain_text(nearest)
    first.click()
    expect(page.get_by_role("heading", level=3)).to_contain_text(nearest)


def test_the_experiments_follow_their_controls(visit):
    page = visit("/harmony?view=Chords")
    expect(page.get_by_text("in 12 of the 12 major keys")).to_be_visible()
    choose(page, "Tonic", "E minor")
    expect(page.get_by_text("Hear Em go to V (B), iv (Am), ♭III (G)")).to_be_visible()
    expect(page.locator(".bars .point")).to_have_count(23)

    open_tab(page, "Keys")
    expect(page.locator(".heatmaplayer image")).to_have_count(6)
    ours = page.locator(".heatmaplayer image").first.get_attribute("href")
    page.get_by_text("Paper’s settings").click()
    expect(page.locator(".heatmaplayer image").first).not_to_have_attribute("href", ours)

    open_tab(page, "Analogy")
    choose(page, "as", "Bb")
    expect(page.get_by_text("Rotating G gives F right")).to_be_visible()
    open_tab(page, "Chords")
    expect(page.get_by_text("Hear Em go to V (B)")).to_be_visible()


def test_an_upload_is_replaced_and_followed(visit, tmp_path):
    page = visit("/harmony?view=Replace")
    upload(page, "Or upload", {"name": "x.mid", "mimeType": "audio/midi", "buffer": b"no music"})
    expect(page.get_by_test_id("stAlert")).to_contain_text("x.mid cannot be read")
    upload(page, "Or upload", SONG)
    expect(page.get_by_text("pitch classes are in A major")).to_be_visible()
    settle(page)
    after = page.locator(".st-key-player-after img")
    picture = after.get_attribute("src")
    page.get_by_role("slider", name="Neighbours considered").press("Home")
    expect(after).not_to_have_attribute("src", picture)
    settle(page)
    assert min(loudness(page, 0), loudness(page, 1)) > 0.5
    saved = download(page, "MusicXML", tmp_path)
    old, new = beat_slices(read_score(SONG)), beat_slices(read_score(saved))
    assert (old != new)[old > 0].all()

    open_tab(page, "Follow a piece")
    expect(page.get_by_role("button", name="A maj").first).to_be_visible()
    page.locator(".st-key-player-follow .picture").press("End")
    expect(page.get_by_text(f"Beat {len(old)} is A, heard in A major")).to_be_visible()
    assert loudness(page) > 0.5


def test_a_visitor_trains_saves_and_loads_vectors_that_no_one_else_sees(visit, tmp_path):
    page = visit("/harmony?view=Train&size=8&vocabulary=100")
    upload(page, "your own scores", SONG)
    expect(page.get_by_text("Pieces", exact=True)).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("100 slices in 8 dimensions, from 1 piece in")).to_be_visible()
    settle(page)
    saved = download(page, "Musiclib file", tmp_path)
    assert load_embedding(saved).vectors.shape == (100, 8)

    other = visit("/harmony?view=Train&vectors=Yours")
    expect(other.get_by_text("On show: ours")).to_be_visible()
    upload(other, "Load a Musiclib file", SONG)
    expect(other.get_by_test_id("stAlert")).to_contain_text("not an embedding")
    upload(other, "Load a Musiclib file", saved)
    expect(other.get_by_text("100 slices in 8 dimensions")).to_be_visible()
