"""The Lesson page: the manual's exercises, one at a time."""

from pathlib import Path

import streamlit as st

from musiclib.ui import widgets
from musiclib.ui.lesson import LessonLink, read_exercises, show_exercise
from musiclib.ui.page import open_page

link = open_page(
    "Lesson",
    "Each button opens a page with an exercise's settings. Go Back to return here.",
    LessonLink,
)
exercises = read_exercises(Path(__file__).parents[1] / "docs" / "lesson.md")
titles = dict(enumerate((each.title for each in exercises), 1))
number = min(link.exercise.value, len(exercises))

with st.container(width=760):
    widgets.menu(
        "exercise", "Exercise", titles, number, link.exercise.set, label_visibility="collapsed"
    )
    show_exercise(exercises[number - 1])
    if following := titles.get(number + 1):
        st.button(f"Next: {following}", on_click=link.exercise.set, args=[number + 1])
