"""The order lab: two orders to hear side by side, and every order measured."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from musiclib.markov.copying import COPIED_RUN_NOTES
from musiclib.markov.lab import ORDERS, Curve, order_lab, shipped_lab
from musiclib.markov.repertoire import Repertoire
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.generate.controls import Settings, order_slider
from musiclib.ui.generate.sources import show_tune
from musiclib.ui.generate.tunes import affordable, tune_for
from musiclib.ui.page import heavy, problems, remember
from musiclib.ui.pieces import TrainingSet

_SIDES = {"left": 1, "right": 8}  # each side's first order
_MANY_PIECES = 12  # with so many, one draw holds out enough
_READINGS = {
    "plain": "Too low an order underfits: it is surprised because it ignores what came before. Too "
    "high an order parrots: a long context was heard only once, so it copies what came next.",
    "viewpoints": "Too low an order underfits: it is surprised because it ignores what came "
    "before. This model has learned how little to trust a context heard only once; choose the "
    "plain model to see one that parrots.",
}
_LINE_STYLES = (("dot", "circle"), ("dash", "square"), ("solid", "diamond"))


def show_two_orders(repertoire: Repertoire, settings: Settings) -> None:
    """The same settings and seed at two orders."""
    for column, (side, default) in zip(st.columns(2, gap="large"), _SIDES.items(), strict=True):
        with column, problems():
            order = order_slider(f"Order on the {side}", key=side, default=default)
            tune = tune_for(repertoire, replace(settings.recipe, order=order), slot=side)
            show_tune(tune, key=side, instrument=settings.instrument)


def show_curves(training: TrainingSet, model: str) -> None:
    """Held-out surprise and the share copied, for each order and number of pieces."""
    if model == "chords":
        st.caption("These charts are for melodies, so they show the plain model on the top line.")
        model = "plain"
    curves = _curves(training, model)
    surprise, copying = st.columns(2, gap="large")
    with surprise:
        st.markdown("**Surprise at pieces that it never heard** (lower is better)")
        _draw(curves, [each.bits for each in curves], "Bits per pitch", ".2f", key="lab-bits")
    with copying:
        st.markdown(f"**Share of its tunes copied**, in runs of {COPIED_RUN_NOTES} notes or more")
        _draw(curves, [each.copied for each in curves], "Copied", ".0%", key="lab-copied")
    st.markdown("\n".join(f"- {_finding(each)}" for each in curves))
    st.caption(f"The {model} model, with other pieces held out in turn. {_READINGS[model]}")


def _curves(training: TrainingSet, model: str) -> list[Curve]:
    if training.builtin:
        return shipped_lab(training.builtin, model)

    def measure() -> list[Curve]:
        with heavy("Trying every order…"):
            draws = 3 if len(training.scores) < _MANY_PIECES else 1
            return order_lab(affordable(training.scores), model=model, draws=draws)

    return remember(f"lab-{model}", training.key, measure)


def _pieces(curve: Curve) -> str:
    return f"{curve.pieces} piece" + "s" * (curve.pieces > 1)


def _finding(curve: Curve) -> str:
    best = ORDERS.index(curve.best_order)
    return (
        f"**Learning from {_pieces(curve)}:** least surprise at order {curve.best_order} "
        f"({curve.bits[best]:.2f} bits), where {curve.copied[best]:.0%} is copied. The most copied "
        f"at any order is {max(curve.copied):.0%}; real held-out pieces match "
        f"{curve.copied_by_real:.0%}."
    )


def _draw(
    curves: Sequence[Curve], values: Sequence[list[float]], title: str, style: str, *, key: str
) -> None:
    from plotly.graph_objects import Figure, Scatter

    lines = [
        Scatter(
            x=ORDERS,
            y=each,
            name=_pieces(curve),
            line={"color": colour, "dash": dash},
            marker={"symbol": symbol, "size": 8},
        )
        for curve, each, colour, (dash, symbol) in zip(
            curves, values, PALETTE, _LINE_STYLES, strict=False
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
