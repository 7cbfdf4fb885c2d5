"""The Evidence page: every measured figure, from the results file."""

import streamlit as st

from musiclib.evidence import read_results
from musiclib.ui.evidence import show_figure
from musiclib.ui.page import intro

intro(
    "Evidence",
    "These are our measurements, beside published figures, other tools and controls. Each chart "
    "gives its method, and says where the comparison is not like for like.",
)
results = {benchmark.name: benchmark for benchmark in read_results()}
topic = st.selectbox(
    "Topic",
    list(results),
    format_func=lambda name: results[name].title,
    key="topic",
    bind="query-params",
    width=420,
)
for number, figure in enumerate(results[topic].figures):
    show_figure(figure, key=f"{topic}-{number}")
st.caption(f"Measured by `python -m benchmarks {topic}` on {results[topic].machine}.")
