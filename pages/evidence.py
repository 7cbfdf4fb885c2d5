"""The Evidence page: every measured figure, from the results file."""

import streamlit as st

from musiclib.evidence import read_results
from musiclib.ui import widgets
from musiclib.ui.evidence import EvidenceLink, show_figure
from musiclib.ui.page import open_page

link = open_page(
    "Evidence",
    "These are our measurements, beside published figures, other tools and controls. Each chart "
    "gives its method, and says where the comparison is not like for like.",
    EvidenceLink,
)
results = {benchmark.name: benchmark for benchmark in read_results()}
widgets.selectbox(link.topic, "Topic", width=420)
topic = link.topic.value
for number, figure in enumerate(results[topic].figures):
    show_figure(figure, key=f"{topic}-{number}")
st.caption(f"Measured by `python -m benchmarks {topic}` on {results[topic].machine}.")
