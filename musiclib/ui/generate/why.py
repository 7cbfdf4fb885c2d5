"""Why this note? The context, the back-off, the odds and the sources of one column."""

from collections.abc import Iterable, Sequence

import streamlit as st

from musiclib.markov.compose import Tune
from musiclib.markov.explain import Candidate, Explanation, explain
from musiclib.ui.page import plain

_NAMED_SOURCES = 6
_BAR_CELLS = 10


def show_answer(tune: Tune, column: int) -> None:
    """One line on a column: what it is, and the pieces that it came from."""
    if column < tune.given_columns:
        st.markdown(f"Column {column + 1} is part of your opening, so the model did not choose it.")
    else:
        why = explain(tune, column)
        st.markdown(f"**Column {column + 1} is {plain(why.name)}.** {_sources(why)}")


def show_why(tune: Tune, column: int | None) -> None:
    """The counts and odds behind the clicked column, or until there is one, an early one."""
    if column is None or column < tune.given_columns:
        column = min(tune.given_columns + tune.sampler.recipe.order + 2, len(tune.line) - 1)
        st.caption("Click any column of the picture, or use the arrow keys there, to ask about it.")
        show_answer(tune, column)
    why = explain(tune, column)
    looked_up, drawn = st.columns([5, 4], gap="large")
    with looked_up:
        if why.orders:
            _show_orders(why)
        if why.voters:
            _show_voters(why)
    with drawn:
        _show_odds("Next length", why.lengths)
        if why.sounds:
            _show_odds("Sound, at that length", why.sounds)
        st.caption(
            "The length, in quarter notes, is drawn first. The rules keep the tune in its bars, "
            "in range and under any copy limit, and steer it to the tonic."
        )


def _sources(why: Explanation) -> str:
    if not why.orders:
        return "The rhythm viewpoints chose a rest, so no pitch was drawn."
    if not why.sources:
        return "It is nowhere in the training music in just this form."
    named = [
        plain(title) + f" ({count} times)" * (count > 1)
        for title, count in why.sources[:_NAMED_SOURCES]
    ]
    if more := len(why.sources) - len(named):
        named.append(f"and {more} more")
    where = (
        f"It follows its order-{why.source_order} context" if why.source_order else "It is heard"
    )
    return f"{where} in {', '.join(named)}."


def _show_orders(why: Explanation) -> None:
    _table(
        ["Order", "Context", "Heard", "Then this", "Say"],
        (
            [
                each.order,
                plain(" · ".join(each.context)) or "*none*",
                f"{each.heard:,}" if each.heard else "*never*",
                f"{each.followed:,}" if each.heard else "*backs off*",
                _percent(each.share),
            ]
            for each in why.orders
        ),
    )
    st.caption(
        "How often the training music has each context, how often this note came next, and that "
        "order's say in the odds. What an order does not keep passes down to the next."
        + (
            " These counts are the pitch viewpoint's."
            if why.voters
            else " A length follows a colon."
        )
    )


def _show_voters(why: Explanation) -> None:
    _table(
        ["Viewpoints most in favour", "Remembering", "Its odds"],
        ([each.viewpoint, each.memory, _percent(each.odds)] for each in why.voters),
    )


def _show_odds(heading: str, candidates: Sequence[Candidate]) -> None:
    _table(
        [heading, "Model", "With the rules"],
        (
            [
                f"**{plain(each.name)}** ← chosen" if each.chosen else plain(each.name),
                _percent(each.model_odds),
                f"{_bar(each.drawn_odds)} {_percent(each.drawn_odds)}",
            ]
            for each in candidates
        ),
    )


def _percent(odds: float) -> str:
    return "under 1%" if 0 < odds < 0.005 else f"{odds:.0%}"


def _bar(odds: float) -> str:
    cells = round(odds * _BAR_CELLS)
    return f":blue[{'█' * cells}]" if cells else ""


def _table(headings: list[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, which unlike Streamlit's own tables needs no pandas."""
    lines = [headings, ["---"] * len(headings), *rows]
    st.markdown("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))
