"""Which embedding the page shows. A visitor's own lives only in that visitor's session."""

import streamlit as st

from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments

_OWN, _SWITCH_TO_OWN = "_harmony-own", "_harmony-switch"


def choose_embedding() -> Experiments:
    """A switch between ours, the paper's settings and any that the visitor has made."""
    offered = [shipped_experiments("ours"), shipped_experiments("paper")]
    offered += [st.session_state[_OWN]] if _OWN in st.session_state else []
    by_label = {each.label: each for each in offered}
    if switching := st.session_state.pop(_SWITCH_TO_OWN, False):
        st.session_state["vectors"] = offered[-1].label
    with st.container(horizontal=True, vertical_alignment="center"):
        label = st.segmented_control(
            "Vectors",
            list(by_label),
            default=None if switching else offered[0].label,
            required=True,
            key="vectors",
            bind="query-params",
            label_visibility="collapsed",
        )
        subject = by_label[str(label)]
        st.caption(str(subject.embedding))
    return subject


def adopt(embedding: Embedding) -> None:
    """Keep this as the visitor's own embedding, and redraw the page with it."""
    st.session_state[_OWN] = Experiments(embedding)
    st.session_state[_SWITCH_TO_OWN] = True
    st.rerun()
