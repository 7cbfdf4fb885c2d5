"""The Evidence page: users' questions, each answered by a measured comparison."""

from musiclib.evidence import read_results
from musiclib.ui import widgets
from musiclib.ui.evidence import EvidenceLink, show_comparison
from musiclib.ui.page import open_page

link = open_page(
    "Evidence",
    "How well does it work? Each answer is measured beside another tool or a simple baseline, "
    "which sometimes wins.",
    EvidenceLink,
)
widgets.selectbox(link.topic, "Topic", width=420)
for benchmark in read_results(link.topic.value):
    for comparison in benchmark.figures:
        show_comparison(comparison, benchmark)
