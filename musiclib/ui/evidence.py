"""A measured comparison as a table of bars. It is plain HTML, so no chart library need load."""

from html import escape

import streamlit as st

from musiclib.evidence import KINDS, TOPICS, Benchmark, Column, Comparison, Entry
from musiclib.ui.charts import PALETTE
from musiclib.ui.state.parameters import Choice, Link
from musiclib.ui.state.visitor import Visitor

_COLOURS = {"ours": PALETTE[0], "peer": PALETTE[1], "published": PALETTE[2], "baseline": PALETTE[6]}
# On a narrow screen each label takes a line of its own, above its values.
_STYLE = """<style>
.comparison { container-type: inline-size; font-variant-numeric: tabular-nums }
.comparison table { width: 100%; border-collapse: collapse }
.comparison caption { caption-side: top; padding: 0; text-align: left; color: inherit; opacity: .8 }
.comparison tr {
  display: grid; grid-template-columns: 19rem repeat(var(--columns), minmax(0, 1fr));
  gap: 0 .75rem; align-items: center; padding: .25rem 0; border-bottom: 1px solid #8883
}
.comparison th { padding: 0; text-align: left; font-weight: 400; line-height: 1.25 }
.comparison thead tr { align-items: end }
.comparison thead th, .comparison .ours th { font-weight: 600 }
.comparison small { opacity: .8; white-space: nowrap }
.comparison td { padding: 0; white-space: nowrap; line-height: 1.3 }
.comparison td div { height: .45rem; min-width: 2px; border-radius: 2px; background: var(--bar) }
@container (max-width: 46rem) {
  .comparison tr { grid-template-columns: repeat(var(--columns), minmax(0, 1fr)); gap: 0 .4rem }
  .comparison tr > :first-child { grid-column: 1 / -1 }
  .comparison td, .comparison thead th { font-size: .85rem }
}
</style>"""


class EvidenceLink(Link):
    """The topic on show."""

    def __init__(self, _visitor: Visitor) -> None:
        self.topic = Choice("topic", list(TOPICS))


def show_comparison(comparison: Comparison, benchmark: Benchmark) -> None:
    """The question, its answer and the values, and then how they were measured."""
    st.subheader(comparison.title, anchor=False)
    st.markdown(comparison.answer)
    st.html(_STYLE + _table(comparison))
    with st.expander("Method, caveats and sources"):
        for heading, text in benchmark.notes(comparison).items():
            st.markdown(f"**{heading}.** {text}")


def _table(comparison: Comparison) -> str:
    """A comparison's values, each over a bar."""
    headings = "".join(f"<th>{escape(each.heading)}</th>" for each in comparison.columns)
    rows = "".join(_row(comparison, entry) for entry in comparison.entries)
    return (
        f'<div class="comparison" style="--columns: {len(comparison.columns)}"><table>'
        f"<caption>{escape(comparison.measure)}</caption>"
        f"<thead><tr><td></td>{headings}</tr></thead><tbody>{rows}</tbody></table></div>"
    )


def _row(comparison: Comparison, entry: Entry) -> str:
    kind = "" if entry.kind == "ours" else f" <small>· {KINDS[entry.kind].lower()}</small>"
    cells = []
    for column, value in zip(comparison.columns, entry.values, strict=True):
        share = max(value or 0, 0) / _full_bar(comparison, column)
        bar = "" if value is None else f'<div style="width: {share:.1%}"></div>'
        cells.append(f"<td>{escape(column.written(value))}{bar}</td>")
    return (
        f'<tr class="{entry.kind}" style="--bar: {_COLOURS[entry.kind]}">'
        f'<th scope="row">{escape(entry.label)}{kind}</th>{"".join(cells)}</tr>'
    )


def _full_bar(comparison: Comparison, column: Column) -> float:
    """The value that fills a cell: 100%, or the greatest in any column of the same unit."""
    alike = [
        value or 0
        for entry in comparison.entries
        for other, value in zip(comparison.columns, entry.values, strict=True)
        if other.unit == column.unit
    ]
    return max(*alike, 100 if column.unit == "%" else 0) or 1
