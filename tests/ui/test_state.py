"""Links and the store, without a browser."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib import Key, MusiclibError, Score
from musiclib.ui.evidence import EvidenceLink
from musiclib.ui.generate.link import GenerateLink
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.lesson import LessonLink
from musiclib.ui.score import ScoreLink
from musiclib.ui.search import LibraryLink
from musiclib.ui.state.visitor import Visitor
from musiclib.ui.vocals.link import VocalsLink

LINKS = [ScoreLink, GenerateLink, HarmonyLink, VocalsLink, LibraryLink, LessonLink, EvidenceLink]
TEXTS = st.text(max_size=12) | st.sampled_from(
    [
        *("3", "-1", "0.5", "1e9", "nan", "inf", "true", "FALSE", "", "C", "plain", "Train"),
        *("D major", "6/8", "My own pieces", "Library downloads", "1-2-v_3-4-i~3.5-4-v"),
        *("Joplin: Maple Leaf Rag~G major~2", "upload-1|upload-2~~top", "library-0~~0"),
    ]
)


def tune(title, pitches=(60, 64, 67), **options):
    return Score.from_notes([(i, 1, p) for i, p in enumerate(pitches)], title=title, **options)


def opened(kind, query):
    link = Visitor("session").link(kind)
    link.read(query)
    return link


@pytest.mark.parametrize("kind", LINKS)
@given(data=st.data())
def test_any_address_is_read_and_what_is_written_reads_back_the_same(kind, data):
    names = st.sampled_from([each.name for each in opened(kind, {}).parameters()])
    query = data.draw(st.dictionaries(names, st.lists(TEXTS, min_size=1, max_size=2)))
    written = opened(kind, query).query()
    assert opened(kind, written).query() == written


@pytest.mark.parametrize("kind", LINKS)
def test_no_two_parameters_of_a_page_share_a_name_and_defaults_are_not_written(kind):
    link = opened(kind, {})
    assert len({each.name for each in link.parameters()}) == len(link.parameters())
    assert link.query() == {}


def test_links_of_the_first_release_keep_their_meaning():
    query = {"music": ["Irish jigs"], "pieces": ["20"], "max_copy": ["5"], "meter": ["6/8"]}
    link = opened(GenerateLink, query | {"view": ["Why this note?"]})
    assert (link.music.value, link.pieces.value, link.max_copy.value) == ("jigs", 20, 5)
    assert (str(link.meter.value), link.view.value) == ("6/8", "Why this note?")
    assert opened(VocalsLink, {"detector": ["YAMNet"]}).detector.value == "yamnet"
    assert opened(HarmonyLink, {"vectors": ["Paper’s settings"]}).vectors.value == "paper"


def test_an_older_address_undoes_no_correction_and_no_upload():
    visitor = Visitor("session")
    score, generate = visitor.link(ScoreLink), visitor.link(GenerateLink)
    first = visitor.pieces.add_upload(tune("First"))
    visitor.piece.set(first)
    visitor.training.own.add(first)
    visitor.training.use_own()
    older = score.query(), generate.query()

    first.key = Key.parse("G major")
    visitor.training.own.add(second := visitor.pieces.add_upload(tune("Second", (62, 65))))
    score.read(older[0])
    generate.read(older[1])
    assert first.key == Key.parse("G major")
    assert visitor.training.own.value == (first, second)


def test_different_tunes_of_one_title_are_both_kept_and_a_revision_takes_its_place():
    visitor = Visitor("session")
    scores = [tune("Song"), tune("Song", (50, 52)), tune("Song", tempo_bpm=60), tune("Song")]
    pieces = list(map(visitor.pieces.add_upload, scores))
    assert [each.name for each in pieces] == ["Song", "Song (2)", "Song (3)", "Song"]
    for piece in pieces[:3]:
        visitor.training.own.add(piece)
    assert visitor.training.own.value == (pieces[1], pieces[2])


def test_uploads_past_the_limit_are_refused_until_some_are_removed():
    visitor, long = Visitor("session"), tune("Long", [60] * 150_000)
    first = visitor.pieces.add_upload(long)
    with pytest.raises(MusiclibError, match="remove some"):
        visitor.pieces.add_upload(replace(long, pitch=long.pitch + 1))
    visitor.remove_pieces([first])
    assert visitor.pieces.add_upload(replace(long, pitch=long.pitch + 1)).upload


def test_the_menu_of_pieces_has_uploads_first_and_a_link_can_name_a_famous_tune():
    me = Visitor("session")
    older, newer = (me.pieces.add_upload(tune("Mine", [pitch])) for pitch in (60, 62))
    me.piece.read(["upload-elsewhere"])
    assert me.pieces.available()[:2] == [newer, older]
    assert me.piece.value not in me.pieces.available()
    me.piece.read(["Greensleeves"])
    assert me.piece.value in me.pieces.available()
    assert not me.piece.value.is_missing
