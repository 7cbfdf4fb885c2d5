from playwright.sync_api import expect

from benchmarks.browser import loudness, settle
from musiclib.convert import write_score
from musiclib.corpus.builtin import builtin_set, corpus_folder
from musiclib.markov.compose import generate
from musiclib.score.io.read import read_score


def picture(page, index=0):
    return page.locator(".picture img").nth(index).get_attribute("src")


def upload(page, label, files):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(
        files
    )
    settle(page)


def downloaded_notes(page, tmp_path):
    with page.expect_download() as download:
        page.get_by_role("button", name="MIDI").click()
    download.value.save_as(tmp_path / "tune.mid")
    return read_score(tmp_path / "tune.mid").notes()


def test_the_order_changes_the_tune_and_a_link_shares_it(visit, tmp_path):
    page = visit("/generate?model=plain&order=0&bars=junk")
    first = picture(page)
    assert loudness(page) > 0.5
    expect(page.get_by_alt_text("Sheet music")).to_be_visible()

    page.get_by_role("slider", name="Markov order").press("ArrowRight")
    settle(page)
    second = picture(page)
    page.get_by_role("button", name="Another variation").click()
    settle(page)
    assert len({first, second, picture(page)}) == 3
    assert picture(visit("/generate?" + page.url.split("?")[1], phone=True)) == picture(page)
    expected = generate(builtin_set(), model="plain", order=1, seed=2)
    assert downloaded_notes(page, tmp_path) == expected.notes()


def test_a_click_explains_the_note_and_the_lab_compares_orders(visit):
    page = visit("/generate")
    page.locator(".picture").click(position={"x": 3, "y": 50})
    expect(page.get_by_text("Column 1 is")).to_be_visible()
    expect(page.get_by_role("cell", name="start", exact=True)).to_be_visible()
    expect(page.get_by_text("← chosen")).to_have_count(2)

    page.get_by_role("tab", name="Order lab").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    expect(page.locator(".legendtext").first).to_have_text("3 pieces")
    assert picture(page, 1) != picture(page, 2)
    assert loudness(page, 2) > 0.5


def test_uploads_train_the_model_stay_private_and_stay_text(visit, tmp_path):
    title = "<b>x</b> | **y** $z$"
    files = [corpus_folder() / "bach/bwv253.mxl", tmp_path / "jig.abc", tmp_path / "broken.mid"]
    files[1].write_text(f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n" + "CEGc|AFDB|cGEG|FDC2|" * 4)
    files[2].write_bytes(b"MThd")
    page = visit("/generate?model=plain&order=8&bars=32&view=Order+lab")
    builtin = picture(page)
    upload(page, "your own scores", files)
    expect(page.get_by_test_id("stAlert")).to_contain_text("broken.mid")
    expect(page.locator(".legendtext").first).to_have_text("1 piece")
    expect(page.locator(".marks button", has_text=title).first).to_be_attached()
    assert picture(page) != builtin
    assert loudness(page) > 0.5
    assert picture(visit("/generate?" + page.url.split("?")[1])) == builtin


def test_my_tune_is_continued_and_trouble_is_one_sentence(visit, tmp_path):
    page = visit("/generate?notes=D4+F%23+A:2")
    assert downloaded_notes(page, tmp_path)[:3] == [(0, 1, 62), (1, 1, 66), (2, 2, 69)]
    expect(page.get_by_role("button", name="Your opening")).to_be_visible()

    page.get_by_role("button", name="Continue my tune").click()
    page.get_by_label("Type the first notes").fill("D4 oops")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stAlert")).to_contain_text("is not a note")
    write_score(builtin_set("nursery")[0], tmp_path / "song.mid")
    upload(page, "upload a tune", tmp_path / "song.mid")
    page.keyboard.press("Escape")
    opening = read_score(tmp_path / "song.mid").first_bars(2).notes()
    assert downloaded_notes(page, tmp_path)[: len(opening)] == opening

    page = visit("/generate?max_copy=1&music=Fiddle+reels")
    expect(page.get_by_test_id("stAlert")).to_contain_text("copy limit of 1")
    expect(page.get_by_role("slider", name="Markov order")).to_be_enabled()
