"""Why this note? The context, the back-off, the probabilities and the sources of one column."""

from collections.abc import Iterable, Sequence

import streamlit as st

from musiclib.generation.explain import Candidate, Explanation, explain
from musiclib.generation.tune import Tune
from musiclib.ui.page import plain

_NAMED_SOURCES = 6
_BAR_CELLS = 10
_BADGE_COLOURS = {"chosen": "blue", "steered": "violet", "forced": "orange"}


def show_answer(tune: Tune, column: int) -> None:
    """One line on a column: what it is, and the pieces that it came from."""
    name = f"Column {column + 1}" + " of the melody" * tune.polyphonic
    if column < tune.given_columns:
        st.markdown(f"{name} is part of your opening, so the model did not choose it.")
    else:
        why = explain(tune, column)
        badge = f":{_BADGE_COLOURS[why.origin]}-badge[{why.origin.capitalize()}]"
        sources = _sources(why) if why.orders and why.origin != "forced" else ""
        st.markdown(f"{badge} **{name} is {plain(why.name)}.** {why.reason} {sources}")


def show_why(tune: Tune, column: int | None) -> None:
    """The counts and probabilities behind the clicked column, or else behind an early one."""
    if column is None or column < tune.given_columns:
        column = min(tune.given_columns + tune.recipe.order + 2, len(tune.line) - 1)
        st.caption("Click any column of the picture, or use the arrow keys there, to ask about it.")
        show_answer(tune, column)
    why = explain(tune, column)
    looked_up, drawn = st.columns([5, 4], gap="large")
    with looked_up:
        if why.orders:
            _show_orders(why)
        if why.contributions:
            _show_contributions(why)
    with drawn:
        _show_candidates("Next length", why.lengths)
        if why.symbols:
            _show_candidates("Pitch, at that length", why.symbols)
        st.caption(
            "The length, in quarter notes, is drawn first. The rules keep the tune to its plan, "
            "in range and under any copy limit, and steer it to its next cadence."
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
                plain(" · ".join(each.context)) or "*none*",
                f"{each.context_count:,}" if each.context_count else "*never*",
                f"{each.continuation_count:,}" if each.context_count else "*backs off*",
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
                f"**{plain(each.name)}** ← chosen" if each.chosen else plain(each.name),
                _percent(each.model_probability),
                f"{_bar(each.drawn_probability)} {_percent(each.drawn_probability)}",
            ]
            for each in candidates
        ),
    )


def _percent(probability: float) -> str:
    return "under 1%" if 0 < probability < 0.005 else f"{probability:.0%}"


def _bar(probability: float) -> str:
    cells = round(probability * _BAR_CELLS)
    return f":blue[{'█' * cells}]" if cells else ""


def _table(headings: list[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, which unlike Streamlit's own tables needs no pandas."""
    lines = [headings, ["---"] * len(headings), *rows]
    st.markdown("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))
