"""The order lab: two orders to hear side by side, and every order measured."""

from dataclasses import replace

import streamlit as st

from musiclib.generation.copying import COPIED_RUN_NOTES
from musiclib.generation.order_lab import ORDERS, OrderCurve, order_lab, shipped_lab
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.registry import DEFAULT_MODEL, MELODY_MODELS, MODELS
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.generate.composing import affordable, melody_of, tune_for
from musiclib.ui.generate.controls import order_slider
from musiclib.ui.generate.link import GenerateLink
from musiclib.ui.generate.result import show_tune
from musiclib.ui.page import heavy, problems, remember
from musiclib.ui.training import TrainingSet

_MANY_PIECES = 12  # with so many, one draw holds out enough
_BITS, _COPIED = ("Bits per pitch", ".2f"), ("Copied", ".0%")  # an axis's title and format
_LINE_STYLES = (("dot", "circle"), ("dash", "square"), ("solid", "diamond"))


def show_two_orders(repertoire: Repertoire, recipe: Recipe, link: GenerateLink) -> None:
    """The same settings and seed at two orders."""
    st.markdown("**Hear two orders side by side**")
    for column, order in zip(st.columns(2, gap="large"), (link.left, link.right), strict=True):
        with column, problems():
            order_slider(order, f"Order on the {order.name}")
            with st.container():
                tune = tune_for(repertoire, replace(recipe, order=order.value), slot=order.name)
            show_tune(tune, key=order.name, instrument=link.instrument.value)


def show_curves(training: TrainingSet, model: str) -> None:
    """Held-out surprise and the share copied, for each order and number of pieces."""
    curves = _curves(training, model)
    surprise, copying = st.columns(2, gap="large")
    with surprise:
        st.markdown("**Surprise at held-out pieces** (lower is better)")
        _draw({_pieces(each): each.bits for each in curves}, _BITS, key="lab-bits")
    with copying:
        st.markdown(f"**Notes copied**, in runs of {COPIED_RUN_NOTES} or more")
        _draw({_pieces(each): each.copied for each in curves}, _COPIED, key="lab-copied")
    st.markdown("\n".join(f"- {_finding(each)}" for each in curves))
    st.caption(
        f"The {model} model, with other pieces held out in turn. Too low an order underfits: it is "
        f"surprised because it ignores what came before. {MODELS[model].at_high_order}"
    )
    if training.builtin:
        _compare_models(training.builtin)


def _compare_models(set_name: str) -> None:
    """Every model on the most pieces, to show what the viewpoints and the network each add."""
    curves = {model: shipped_lab(set_name, model)[-1] for model in MELODY_MODELS}
    st.markdown(f"**The models side by side**, learning from {_pieces(curves[DEFAULT_MODEL])}")
    surprise, copying = st.columns(2, gap="large")
    with surprise:
        _draw({name: each.bits for name, each in curves.items()}, _BITS, key="models-bits")
    with copying:
        _draw({name: each.copied for name, each in curves.items()}, _COPIED, key="models-copied")
    st.caption(
        "The neural model's network also learned from thousands of other folk tunes, so this is "
        "not like for like."
    )


def _curves(training: TrainingSet, model: str) -> list[OrderCurve]:
    if training.builtin:
        return shipped_lab(training.builtin, model)

    def measure() -> list[OrderCurve]:
        scores = training.scores(melody_of)
        with heavy("Trying every order…") as progress:
            draws = 3 if len(scores) < _MANY_PIECES else 1
            return order_lab(affordable(scores), model=model, draws=draws, progress=progress)

    return remember(f"lab-{model}", training.key, measure)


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


def _draw(values: dict[str, list[float]], axis: tuple[str, str], *, key: str) -> None:
    from plotly.graph_objects import Figure, Scatter

    title, style = axis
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
        "yaxis": {"title": title, "tickformat": style},
    }
    figure = Figure(lines, layout)
    if style.endswith("%"):
        figure.update_yaxes(range=[-0.03, 1.03])
    chart(figure, key=key)
