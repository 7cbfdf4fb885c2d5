"""What the Harmony page's tabs share: their order on a phone, the vectors, and downloads."""

from collections.abc import Callable, Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from musiclib.harmony.experiments.findings import controls_note
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.settings import PAPER_CITATION
from musiclib.ui import widgets
from musiclib.ui.harmony.link import OWN_VECTORS, HarmonyLink
from musiclib.ui.page import NoResultError, on_phone, say_missing, say_private

SOURCE = f"The method follows {PAPER_CITATION}."


def controls_and_result() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Places for a row of controls and its result. On a phone, where rows stack, that leads."""
    upper, lower = st.container(), st.container()
    return (lower, upper) if on_phone() else (upper, lower)


def require_vectors(link: HarmonyLink) -> Experiments:
    """The vectors on show. The page ends here if they are someone else's."""
    if subject := link.subject():
        return subject
    say_vectors_missing()
    vectors_switch(link)
    raise NoResultError


def say_vectors_missing() -> None:
    """Tell whoever opened a link that its sender's vectors are not here."""
    say_missing("a visitor's own set of vectors", "Train or load some, or choose Ours.")


def vectors_switch(link: HarmonyLink) -> None:
    """A switch between ours, the paper's settings and the visitor's own, if there are any."""
    is_own = link.vectors.value == OWN_VECTORS
    hidden = () if link.visitor.vectors or is_own else (OWN_VECTORS,)
    widgets.segmented_control(link.vectors, "Vectors", hidden=hidden, label_visibility="collapsed")


def describe_vectors(link: HarmonyLink, subject: Experiments) -> None:
    """The switch, beside what these vectors are."""
    with st.container(horizontal=True, vertical_alignment="center"):
        vectors_switch(link)
        st.caption(str(subject.embedding))
        if subject is link.visitor.vectors:
            say_private("your vectors; the Train tab saves them as a file")


def end_experiment(link: HarmonyLink, subject: Experiments) -> None:
    """The foot of an experiment: its vectors, its controls and its source."""
    describe_vectors(link, subject)
    st.caption(f"{controls_note(emphasis='**')} {SOURCE}")


def download_menu(files: Mapping[str, tuple[str, Callable[[], bytes | str]]]) -> None:
    """A menu of files by label, each with its name and what makes it when it is asked for."""
    with st.popover("Download", icon=":material/download:"), st.container(gap="xsmall"):
        for label, (name, make) in files.items():
            st.download_button(label, make, name, on_click="ignore", width="stretch")
