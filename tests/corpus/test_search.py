import re

import pytest

from musiclib import search_library
from musiclib.corpus.catalogue import catalogue


def test_search_ignores_case_accents_and_order():
    assert search_library("RÊVE fauré apres") == search_library("faure apres reve") != []
    assert {entry.composer for entry in search_library("dvorak")} == {"Dvořák, Antonín"}
    assert len(search_library(instrumentation="quartet")) == 122
    assert [entry.licence for entry in search_library("chopin mazurka op 67 no 4 163")] == [
        "CC BY-NC-SA 4.0"
    ]


def test_an_id_finds_one_score():
    assert len({entry.id for entry in catalogue()}) == len(catalogue())
    assert search_library(catalogue()[3].id) == [catalogue()[3]]


@pytest.mark.parametrize(
    "forms",
    [
        "mazurka mazurkas",
        "quartet quartets",
        "fugue fugues",
        "waltz waltzes valse",
        "lullaby lullabies",
        "étude etudes studies",
        "rhapsody rhapsodies",
        "scherzo scherzos scherzi",
        "krähe kraehe krahe",
        "müllerin muellerin mullerin",
        "wirtshaus wirthshaus",
        "schönberg schoenberg",
        "rachmaninoff rachmaninov",
    ],
)
def test_forms_of_a_word_find_the_same_scores(forms):
    first, *others = (set(search_library(form)) for form in forms.split())
    assert first
    assert all(other == first for other in others)


def test_every_umlaut_can_be_spelled_out_or_left_off():
    found_in = {
        word: entry
        for entry in catalogue()
        for word in re.findall(r"\w*[äöü]\w*", f"{entry.composer} {entry.title}".lower())
    }
    assert len(found_in) > 100
    for word, entry in found_in.items():
        for spelling in (("ae", "oe", "ue"), "aou"):
            query = word.translate(dict(zip(map(ord, "äöü"), spelling, strict=True)))
            assert entry in search_library(query), query


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("moonlight", "Beethoven: Piano Sonata No. 14, movement 1"),
        ("beethoven sonata no 8", "Beethoven: Piano Sonata No. 8,"),
        ("Chopin's op 10 no 3", "Chopin: Etudes, Op. 10 No. 3"),
        ("revolutionary etude", "Chopin: Etudes, Op. 10 No. 12"),
        ("the trout by schubert", "Schubert: Die Forelle"),
        ("debussy clair de lune", "Debussy: Clair de lune"),
        ("quartet b♭ op 130", "Beethoven: String Quartet No.13"),
        ("mozart kv 421", "Mozart: String Quartet No.15"),
        ("bach", "Bach:"),
        ("franz", "Franz:"),
        ("windflower", "Wood:"),  # Its source files it under the anthology's editor.
    ],
)
def test_the_best_match_is_first(query, best):
    assert search_library(query)[0].label.startswith(best)


@pytest.mark.parametrize("query", ["xylophone", "?!", "mazurka 999", "blue schubert"])
def test_what_is_not_there_is_not_found(query):
    assert search_library(query) == []


def test_a_field_is_searched_alone():
    assert search_library(composer="moonlight") == []
    assert len(search_library(composer="schubert")) == 112
    assert search_library(title="moonlight", composer="beethoven")
