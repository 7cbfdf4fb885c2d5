"""The order lab: two orders to hear side by side, and every order measured."""

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from musiclib.generation.copying import COPIED_RUN_NOTES
from musiclib.generation.order_lab import ORDERS, OrderCurve, order_lab, shipped_lab
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.registry import DEFAULT_MODEL, MELODY_MODELS, MODELS
from musiclib.ui import widgets
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.generate.composing import tune_for
from musiclib.ui.generate.controls import order_slider
from musiclib.ui.generate.link import GenerateLink
from musiclib.ui.generate.result import show_tune
from musiclib.ui.page import heavy, problems, remember

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MANY_PIECES = 12  # with so many, one draw holds out enough
_BITS = {"title": "Held-out surprise, bits a pitch", "tickformat": ".2f"}
_COPIED = {
    "title": f"Copied, in runs of {COPIED_RUN_NOTES} or more",
    "tickformat": ".0%",
    "range": [-0.03, 1.03],
}
_LINE_STYLES = (("dot", "circle"), ("dash", "square"), ("solid", "diamond"), ("dashdot", "x"))


def show_two_orders(repertoire: Repertoire, recipe: Recipe, link: GenerateLink) -> None:
    """The same settings and seed at two orders, in a fold that runs only when it is open."""
    fold = widgets.expander(link.compare, "Hear two orders side by side")
    if not link.compare.value:
        return
    for column, order in zip(fold.columns(2, gap="medium"), (link.left, link.right), strict=True):
        with column, problems():
            order_slider(order, f"Order on the {order.name}")
            with st.container():
                tune = tune_for(repertoire, replace(recipe, order=order.value), slot=order.name)
            show_tune(tune, key=order.name, instrument=link.instrument.value)


def show_curves(set_name: str | None, repertoire: Repertoire, model: str) -> None:
    """Held-out surprise and the share copied, for each order and number of pieces.

    They are those shipped for a built-in set, or else measured on the repertoire.
    """
    curves = shipped_lab(set_name, model) if set_name else _measured(repertoire, model)
    _draw_pair({_pieces(each): each for each in curves}, key="lab")
    st.markdown("\n".join(f"- {_finding(each)}" for each in curves))
    st.caption(
        f"Pieces are held out in turn, and the {model} model learns from others. Too low an order "
        f"underfits: it ignores what came before. {MODELS[model].at_high_order}"
    )
    if set_name:
        _compare_models(set_name)


def _compare_models(set_name: str) -> None:
    """Every model on the most pieces, to show what the viewpoints and the network each add."""
    curves = {model: shipped_lab(set_name, model)[-1] for model in MELODY_MODELS}
    curves["network alone"] = shipped_lab(set_name, "network")[-1]
    st.markdown(f"**The models side by side**, learning from {_pieces(curves[DEFAULT_MODEL])}")
    _draw_pair(curves, key="models")
    st.caption(
        "The neural model is the viewpoints plus a network that learned from thousands of other "
        "folk tunes, so this is not like for like. Alone, the network has no order, and takes no "
        "pitches from the training music."
    )


def _measured(repertoire: Repertoire, model: str) -> list[OrderCurve]:
    def measure() -> list[OrderCurve]:
        draws = 3 if len(repertoire.scores) < _MANY_PIECES else 1
        with heavy("Trying every order…") as progress:
            return order_lab(
                repertoire.scores, model=model, draws=draws, tunes=2, progress=progress
            )

    return remember(f"lab-{model}", repertoire, measure)


def _pieces(curve: OrderCurve) -> str:
    return f"{curve.pieces} piece" + "s" * (curve.pieces > 1)


def _finding(curve: OrderCurve) -> str:
    best = ORDERS.index(curve.best_order)
    return (
        f"**Learning from {_pieces(curve)}:** least surprise at order {curve.best_order} "
        f"({curve.bits[best]:.2f} bits), where {curve.copied[best]:.0%} is copied. The most copied "
        f"at any order is {max(curve.copied):.0%}; real held-out pieces match "
        f"{curve.copied_by_real:.0%}."
    )


def _draw_pair(curves: dict[str, OrderCurve], *, key: str) -> None:
    def figures() -> list["Figure"]:
        return [
            _figure({name: each.bits for name, each in curves.items()}, _BITS),
            _figure({name: each.copied for name, each in curves.items()}, _COPIED),
        ]

    columns = st.columns(2, gap="large")
    for number, figure in enumerate(remember(f"{key}-charts", repr(curves), figures)):
        with columns[number]:
            chart(figure, key=f"{key}-{number}")


def _figure(values: dict[str, list[float]], axis: dict) -> "Figure":
    from plotly.graph_objects import Figure, Scatter

    lines = [
        Scatter(
            x=ORDERS,
            y=each,
            name=name,
            line={"color": colour, "dash": dash},
            marker={"symbol": symbol, "size": 8},
        )
        for (name, each), colour, (dash, symbol) in zip(
            values.items(), PALETTE, _LINE_STYLES, strict=False
        )
    ]
    layout = {
        "height": 300,
        "showlegend": True,
        "hovermode": "x unified",
        "xaxis": {"title": "Markov order", "tickvals": ORDERS},
        "yaxis": axis,
    }
    return Figure(lines, layout)
