"""The way from another page to the Compose page."""

from typing import Any

import streamlit as st

from musiclib.score.melody import melody, without_long_rests
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.state.visitor import visitor


def edit_button(score: Score, **look: Any) -> None:
    """A button that opens a score's melody on the Compose page. Undo brings back the tune there."""
    if not widgets.pressed("Edit in Compose", icon=":material/edit:", **look):
        return
    from musiclib.ui.compose.link import ComposeLink  # which loads the harmonizer
    from musiclib.ui.compose.sketch import Sketch

    line = without_long_rests(melody(score))
    sketch = Sketch.of_line(line)
    link = visitor().link(ComposeLink)
    link.edit(sketch)
    link.bars.value = None
    changes = [
        f"its first {sketch.bars} bars"
        * (line.length_quarters > sketch.score().length_quarters + 1),
        f"{sketch.meter} throughout" * (len({run.meter for run in line.bar_runs}) > 1),
    ]
    if any(changes):
        link.notice = f"The grid holds this melody with {' and '.join(filter(None, changes))}."
    st.switch_page("pages/compose.py")
