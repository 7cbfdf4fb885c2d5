"""The Evidence page: users' questions, each answered by a measured comparison."""

from musiclib.evidence import read_results
from musiclib.ui import widgets
from musiclib.ui.evidence import EvidenceLink, show_comparison
from musiclib.ui.page import open_page

link = open_page(
    "Evidence",
    "Each answer is measured beside another tool or a simple baseline, which sometimes wins.",
    EvidenceLink,
)
with widgets.open_tab(link.topic):
    for benchmark in read_results(link.topic.value):
        for comparison in benchmark.figures:
            show_comparison(comparison, benchmark)
