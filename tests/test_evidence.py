"""The stored comparisons, and the manual's page of them."""

import pytest

from benchmarks.report import RESULTS_PAGE, results_page
from musiclib.evidence import TOPICS, Column, Comparison, Entry, results_file


def test_the_results_page_is_written_from_the_stored_comparisons():
    assert RESULTS_PAGE.read_text("utf-8") == results_page(), "Run python -m benchmarks.report"


def test_every_stored_result_is_shown():
    shown = {results_file(name) for names in TOPICS.values() for name in names}
    assert set(results_file("any").parent.iterdir()) <= shown


def test_an_entry_needs_a_value_for_every_column():
    texts = dict.fromkeys(("title", "answer", "measure", "method", "sources"), "")
    with pytest.raises(ValueError, match="every column"):
        Comparison(columns=[Column("A"), Column("B")], entries=[Entry("Ours", [1])], **texts)
