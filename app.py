"""The Musiclib app: its pages and the menu that leads to them."""

import streamlit as st

from musiclib.ui.memory import return_freed_memory

return_freed_memory()
st.set_page_config(page_title="Musiclib", page_icon=":material/music_note:", layout="wide")
st.navigation(
    [
        st.Page("app_pages/home.py", title="Home", default=True),
        st.Page("app_pages/score.py", title="Score"),
        st.Page("app_pages/generate.py", title="Generate"),
        st.Page("app_pages/harmony.py", title="Harmony"),
        st.Page("app_pages/vocals.py", title="Vocals"),
        st.Page("app_pages/library.py", title="Library"),
        st.Page("app_pages/evidence.py", title="Evidence"),
    ],
    position="top",
).run()
