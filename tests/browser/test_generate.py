import re

from playwright.sync_api import expect

from benchmarks.browser import choose, loudness, settle
from musiclib.convert import write_score
from musiclib.corpus.builtin import builtin_set, corpus_folder
from musiclib.generation.compose import generate
from musiclib.score.io.read import read_score
from tests.browser.actions import (
    abc,
    close_menu,
    downloaded_score,
    open_menu,
    picture,
    press,
    relative,
    selection,
    upload,
)


def test_the_order_changes_the_tune_and_a_link_shares_it(visit):
    page = visit("/generate?model=plain&order=0&bars=junk")
    first = picture(page)
    assert loudness(page) > 0.5
    expect(page.get_by_alt_text("Sheet music")).to_be_visible()

    page.get_by_role("slider", name="Markov order").press("ArrowRight")
    settle(page)
    second = picture(page)
    page.get_by_role("button", name="Another variation").click()
    settle(page)
    assert len({each.tobytes() for each in (first, second, picture(page))}) == 3
    assert picture(visit(relative(page), phone=True)) == picture(page)
    expected = generate(builtin_set(), model="plain", order=1, seed=2)
    assert downloaded_score(page).notes() == expected.notes()


def test_famous_tunes_blend_in_a_chosen_form_with_harmony(visit):
    page = visit("/generate?model=chords")
    assert len(downloaded_score(page).part_names) == 4
    choose(page, "Training music", "Famous tunes")
    expect(page.get_by_test_id("stMultiSelect")).to_contain_text("Ode to Joy")
    choose(page, "Form", "A A B A")
    settle(page)
    expect(page.locator(".marks button")).to_have_text(list("AABA"))
    expect(page.locator(".trend")).to_contain_text("%")
    assert picture(visit(relative(page))) == picture(page)

    page = visit("/generate?music=famous&tunes=Silent+Night&model=neural")
    assert str(downloaded_score(page).meter) == "6/8"


def test_a_click_explains_the_note_and_the_lab_compares_orders(visit):
    page = visit("/generate")
    page.locator(".picture").click(position={"x": 3, "y": 50})
    expect(page.get_by_text("Column 1 is")).to_be_visible()
    expect(page.get_by_role("cell", name="start", exact=True)).to_be_visible()
    expect(page.get_by_text("← played")).to_have_count(2)

    page.get_by_role("tab", name="Order lab").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.locator(".legendtext").first).to_have_text("3 pieces")
    expect(page.locator(".legendtext").last).to_have_text("network alone")
    page.get_by_text("Hear two orders").click()
    expect(page.locator(".picture")).to_have_count(3)
    settle(page)
    assert picture(page, 1) != picture(page, 2)
    assert loudness(page, 2) > 0.5


def test_uploads_train_the_model_and_stay_text(visit, tmp_path):
    title = "<b>x</b> | **y** $z$"
    files = [corpus_folder() / "bach/bwv253.mxl", tmp_path / "jig.abc", tmp_path / "broken.mid"]
    files[1].write_text(f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n" + "CEGc|AFDB|cGEG|FDC2|" * 4)
    files[2].write_bytes(b"MThd")
    page = visit("/generate?model=plain&order=8&bars=32&view=Order+lab")
    builtin = picture(page)
    upload(page, files)
    expect(page.get_by_test_id("stAlert")).to_contain_text("broken.mid")
    expect(page.locator(".legendtext").first).to_have_text("1 piece")
    expect(page.locator(".marks button", has_text=title).first).to_be_attached()
    assert picture(page) != builtin
    assert loudness(page) > 0.5


def test_my_tune_is_continued_and_trouble_is_one_sentence(visit, tmp_path):
    page = visit("/generate?notes=D4+F%23+A:2")
    assert downloaded_score(page).notes()[:3] == [(0, 1, 62), (1, 1, 66), (2, 2, 69)]
    expect(page.locator(".sources")).to_contain_text("Your opening")

    page.get_by_role("button", name="Continue my tune").click()
    page.get_by_label("Type the first notes").fill("D4 oops")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stAlert")).to_contain_text("is not a note")
    write_score(builtin_set("nursery")[0], tmp_path / "song.mid")
    upload(page, tmp_path / "song.mid", "upload a tune")
    close_menu(page)
    opening = read_score(tmp_path / "song.mid").first_bars(2).notes()
    assert downloaded_score(page).notes()[: len(opening)] == opening

    open_menu(page, "Continue my tune")
    page.get_by_label("Type the first notes").fill("C4 E G r")
    page.keyboard.press("Enter")
    settle(page)
    close_menu(page)
    choose(page, "Training music", "Irish jigs")
    settle(page)
    jig = downloaded_score(page)
    assert (jig.pitch[:3].tolist(), str(jig.meter)) == ([60, 64, 67], "6/8")
    assert jig.onset_quarters[3] >= 4

    page = visit("/generate?max_copy=1&music=Fiddle+reels")
    expect(page.get_by_test_id("stAlert")).to_contain_text("copy limit of 1")
    expect(page.get_by_role("slider", name="Markov order")).to_be_enabled()


def test_settings_that_are_folded_away_follow_the_page(visit):
    page = visit("/generate?max_copy=9")
    open_menu(page, "More settings")
    close_menu(page)
    for seed in (2, 3, 4):
        press(page, "Another variation")
        assert f"seed={seed}" in page.url
    page.get_by_role("slider", name="Markov order").press("ArrowRight")
    settle(page)
    open_menu(page, "More settings")
    expect(page.get_by_label("Seed", exact=True)).to_have_value("4")
    limit = page.get_by_role("spinbutton", name="Copy limit")
    expect(limit).to_have_value("9")
    limit.fill("")
    limit.press("Enter")
    settle(page)
    assert relative(page) == "/generate?order=5&seed=4"


def test_uploads_add_up_and_the_last_removal_goes_back_to_the_set_before(visit):
    page = visit("/generate?music=Irish+jigs")
    jig = picture(page)
    upload(page, abc("First"))
    upload(page, abc("Second", "GABc|dBG2|"))
    expect(selection(page)).to_contain_text(re.compile("First.*Second"))
    for _ in range(2):
        page.get_by_test_id("stFileChipDeleteBtn").first.locator("button").click()
        settle(page)
    assert (relative(page), picture(page)) == ("/generate?music=Irish+jigs", jig)
