"""Showing a component made of the HTML, CSS and JavaScript files here, and hearing back from it."""

import json
from functools import cache
from pathlib import Path

import streamlit as st

from musiclib.ui.state.visitor import visitor


def show_component(name: str, data: object, *, key: str, uses: tuple[str, ...] = ()) -> None:
    """Show the component of this name. Its script is given ``data`` as JSON.

    The files named in ``uses`` are put before its own, since an inline script cannot import.
    """
    st.components.v2.component(f"musiclib_{name}", **_files((*uses, name)))(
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
def _files(names: tuple[str, ...]) -> dict:
    joined = {}
    for kind in ("html", "css", "js"):
        paths = (Path(__file__).with_name(f"{name}.{kind}") for name in names)
        joined[kind] = "\n".join(path.read_text("utf-8") for path in paths if path.exists())
    return {kind: text for kind, text in joined.items() if text}
