"""Why this note? The context, the back-off, the probabilities and the sources of one column."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from musiclib.generation.explain import Candidate, Explanation, explain
from musiclib.generation.tune import Tune
from musiclib.ui.page import plain

_NAMED_SOURCES = 3
_BADGE_COLOURS = {"chosen": "blue", "steered": "violet", "forced": "orange"}
_TABLE_STYLE = """<style>
.why { width: 100%; border-collapse: collapse; font-size: 14px }
.why :is(th, td) { padding: 3px 6px; text-align: left; border-bottom: 1px solid #8a90a044 }
.why th { vertical-align: bottom }
.why .bar { padding-left: 4px; white-space: nowrap; min-width: 6em;
  background: linear-gradient(to right, #3b76e866 var(--share), transparent 0) }
</style>"""


def show_why(tune: Tune, clicked: int | None) -> None:
    """How the column that was ``clicked``, counted from 1, came about; or else an early one."""
    column = tune.melody_column(clicked - 1) if clicked else -1
    if column < tune.given_columns:
        hint = "That note is part of your opening. " * (clicked is not None)
        st.caption(f"{hint}Click a note in the picture, or use the arrow keys there.")
        column = min(tune.given_columns + tune.recipe.order + 2, len(tune.events) - 1)
    why = explain(tune, column)
    badge = f":{_BADGE_COLOURS[why.origin]}-badge[{why.origin.capitalize()}]"
    name = f"Column {column + 1}" + " of the melody" * tune.polyphonic
    sources = _sources(why) if why.orders and why.origin != "forced" else ""
    st.markdown(f"{badge} **{name} is {plain(why.name)}.** {why.reason} {sources}")
    st.html(_TABLE_STYLE)
    looked_up, drawn = st.columns(2, gap="medium")
    with looked_up:
        if why.orders:
            _show_orders(why)
        if why.contributions:
            _show_contributions(why)
    with drawn:
        if why.symbols:
            _show_candidates("Pitch", why.symbols)
        _show_candidates("Length", why.lengths)
        st.caption(
            "The length, in quarter notes, is drawn first, and then the pitch. The rules keep the "
            "tune to its plan, in range and under any copy limit."
        )


def _sources(why: Explanation) -> str:
    if not why.sources:
        return "It is nowhere in the training music in just this form."
    named = [
        plain(title) + f" ({count} times)" * (count > 1)
        for title, count in why.sources[:_NAMED_SOURCES]
    ]
    if more := len(why.sources) - len(named):
        named.append(f"and {more} more")
    where = f"It follows its order-{why.source_order} context" if why.source_order else "It occurs"
    return f"{where} in {', '.join(named)}."


def _show_orders(why: Explanation) -> None:
    _table(
        ["Order", "Context", "Count", "Then this", "Weight"],
        (
            [
                each.order,
                escape(" ".join(each.context)) or "<i>none</i>",
                f"{each.context_count:,}" if each.context_count else "<i>never</i>",
                f"{each.continuation_count:,}" if each.context_count else "<i>backs off</i>",
                _percent(each.weight),
            ]
            for each in why.orders
        ),
    )
    st.caption(
        "*Count* is how often the context occurs in the training music, and *Then this* is how "
        "often this note came next. *Weight* is the share of the probability that the order "
        "assigns; the rest escapes to lower orders."
        + (
            " These counts are the pitch viewpoint's."
            if why.contributions
            else " A length follows a colon."
        )
    )


def _show_contributions(why: Explanation) -> None:
    _table(
        ["Viewpoints most in favour", "Learned from", "Its probability"],
        ([each.expert, each.memory, _percent(each.probability)] for each in why.contributions),
    )


def _show_candidates(heading: str, candidates: Sequence[Candidate]) -> None:
    _table(
        [heading, "Model’s probability", "With the rules"],
        (
            [
                f"<b>{escape(each.name)}</b> ← played" if each.chosen else escape(each.name),
                _bar(each.model_probability),
                _bar(each.drawn_probability),
            ]
            for each in candidates
        ),
    )


def _percent(probability: float) -> str:
    return "under 1%" if 0 < probability < 0.005 else f"{probability:.0%}"


def _bar(probability: float) -> str:
    return f'<div class="bar" style="--share:{probability:.0%}">{_percent(probability)}</div>'


def _table(headings: list[str], rows: Iterable[Sequence[object]]) -> None:
    """A table of HTML cells, which unlike Streamlit's own tables needs no pandas."""
    lines = ["".join(f"<th>{each}</th>" for each in headings)]
    lines += ["".join(f"<td>{each}</td>" for each in row) for row in rows]
    st.html(f'<table class="why"><tr>{"</tr><tr>".join(lines)}</tr></table>')
