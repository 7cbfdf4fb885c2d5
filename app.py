"""The Musiclib app: its pages, the menu that leads to them, and the server around them."""

import streamlit as st
from starlette.middleware import Middleware

from musiclib.files import PACKAGE_DATA
from musiclib.ui.server.sounds import SOUND_ROUTE
from musiclib.ui.server.startup import lifespan
from musiclib.ui.server.uploads import SpoolUploads
from musiclib.ui.site import run_page

PAGES = (
    "home",
    "score",
    "generate",
    "compose",
    "harmony",
    "vocals",
    "library",
    "lesson",
    "evidence",
)


def show_app() -> None:
    """Draw the menu and the page that is asked for."""
    st.set_page_config(page_icon=PACKAGE_DATA / "icon.svg", layout="wide")
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), default=name == "home") for name in PAGES
    ]
    run_page(st.navigation(pages, position="top"))


# Given a function rather than a script, Streamlit never runs a file of pages/ without the menu.
app = st.App(
    show_app, routes=[SOUND_ROUTE], middleware=[Middleware(SpoolUploads)], lifespan=lifespan
)

if __name__ == "__main__":  # as a plain script, which is how Streamlit's AppTest runs it
    show_app()
