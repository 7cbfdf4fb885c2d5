"""The manual's lesson, read into exercises and shown with a button for each address."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs

import streamlit as st

from musiclib.ui.state.parameters import Link, Number
from musiclib.ui.state.visitor import Visitor

_ADDRESS = re.compile(r"^- (.+): `/(\w+)\?(.+)`$", re.MULTILINE)
_STYLE = "<style>.st-key-addresses a { border: 1px solid #4a78ee; padding: .3rem .75rem }</style>"


@dataclass(frozen=True)
class Address:
    """A page of the app with its settings, which the lesson writes as "- Label: `/page?query`"."""

    label: str
    page: str
    query: dict[str, list[str]]


@dataclass(frozen=True)
class Exercise:
    """One section of the lesson: Markdown, a list of addresses, and more Markdown."""

    title: str
    introduction: str
    addresses: list[Address]
    questions: str


def read_exercises(lesson: Path) -> list[Exercise]:
    """The sections of a Markdown file. What comes before the first is for the manual alone."""
    return list(map(_exercise, lesson.read_text("utf-8").split("\n## ")[1:]))


def _exercise(section: str) -> Exercise:
    title, _, text = section.partition("\n")
    lines = list(_ADDRESS.finditer(text))
    addresses = [Address(each[1], each[2], parse_qs(each[3])) for each in lines]
    return Exercise(title, text[: lines[0].start()], addresses, text[lines[-1].end() :])


class LessonLink(Link):
    """The exercise on show, counted from 1."""

    def __init__(self, _visitor: Visitor) -> None:
        self.exercise = Number("exercise", 1, 1, 99)


def show_exercise(exercise: Exercise) -> None:
    """Its text, and buttons that stay in this tab and session, whatever the app's address is."""
    st.markdown(exercise.introduction)
    st.html(_STYLE)
    with st.container(key="addresses", horizontal=True):
        for each in exercise.addresses:
            page, icon = f"pages/{each.page}.py", ":material/arrow_forward:"
            st.page_link(page, label=each.label, query_params=each.query, icon=icon)
    st.markdown(exercise.questions)
