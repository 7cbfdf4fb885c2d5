"""Showing a component made of the HTML, CSS and JavaScript files here, and hearing back from it."""

import json
from functools import cache
from pathlib import Path

import streamlit as st

from musiclib.ui.state.visitor import visitor


def show_component(name: str, data: object, *, key: str) -> None:
    """Show the component of this name. Its script is given ``data`` as JSON."""
    st.components.v2.component(f"musiclib_{name}", **_files(name))(
        key=key,
        # Given anything but bytes, Streamlit imports pandas to look for tables in it.
        data=json.dumps(data).encode(),
        on_event_change=lambda: None,
    )


def new_event(key: str) -> object:
    """What a component last sent with ``setStateValue("event", {id, …})``, once only."""
    seen = visitor().last_events
    event = (st.session_state.get(key) or {}).get("event")
    if not isinstance(event, dict) or event.get("id") == seen.get(key):
        return None
    seen[key] = event.get("id")
    return event


@cache
def _files(name: str) -> dict:
    paths = {kind: Path(__file__).with_name(f"{name}.{kind}") for kind in ("html", "css", "js")}
    return {kind: path.read_text("utf-8") for kind, path in paths.items() if path.exists()}
