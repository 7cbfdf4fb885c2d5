"""The Chords, Keys and Analogy tabs: a chart and its finding, beside the controls."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from musiclib.harmony.arguments import MODES
from musiclib.harmony.embedding import Neighbour
from musiclib.harmony.experiments import findings
from musiclib.harmony.experiments.analogy import PROGRESSIONS, solve_analogy
from musiclib.harmony.experiments.chords import FAR, NEAR, NUMERALS, numeral_names, numeral_triads
from musiclib.harmony.experiments.keys import circle
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments, with_controls
from musiclib.harmony.names import FIFTHS, chord_name, implied_key, parse_chord, triad
from musiclib.harmony.settings import PAPER_CITATION
from musiclib.harmony.slices import transposed
from musiclib.score.theory import Key, Mode, spell
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.components.player import player
from musiclib.ui.harmony.figures import analogy_figure, chord_figure, matrix_figure
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.harmony.progression import chords_mp3
from musiclib.ui.page import problems

CONTROLS_NOTE = (
    f"{findings.controls_note(emphasis='**')} The experiment follows the paper by {PAPER_CITATION}."
)
_DRAWN_CONTROLS = ("shuffled-within", "overlap")  # the findings give the others' figures


def show_chords(subject: Experiments, link: HarmonyLink) -> None:
    """Distances from a chosen tonic to the other triads."""
    menu, finding = st.columns([1, 4], vertical_alignment="bottom")
    with menu:
        widgets.selectbox(link.tonic, "Tonic")
    key = link.tonic.value
    lesson = findings.NO_PROGRESSIONS
    finding.markdown(findings.chord_finding(subject, key.mode).replace(lesson, f"**{lesson}**"))
    distances, outcomes = st.columns([2, 1])
    with distances:
        chart(chord_figure(with_controls(subject), key), key="chords")
    with outcomes:
        st.markdown(_outcomes_table(subject, key.mode))
        st.caption("The margin is the gap from the farthest near chord to the nearest far one.")

    home = int(triad(key.tonic, key.mode))
    triads = dict(zip(NUMERALS, numeral_triads(key.tonic).tolist(), strict=True))
    spelled = dict(zip(NUMERALS, numeral_names(key), strict=True))
    for column, numerals in zip(st.columns(2), (NEAR[key.mode], FAR[key.mode]), strict=True):
        with column:
            names = (f"{each} ({spelled[each]})" for each in numerals)
            st.caption(f"Hear {chord_name(home, key)} go to {', '.join(names)}")
            pairs = (chord for each in numerals for chord in (home, triads[each]))
            player(chords_mp3(*pairs), key=f"chords-{numerals == NEAR[key.mode]}")
    st.caption(CONTROLS_NOTE)


def show_keys(subject: Experiments, link: HarmonyLink) -> None:
    """The key-similarity matrices, major and minor."""
    st.markdown(
        "Each of Bach's 24 preludes is moved into all 12 keys, and its slices averaged. The charts "
        "give the cosine distance between those averages, in fifths order: dark is near."
    )
    for mode in MODES:
        st.subheader(f"{mode.capitalize()} keys", anchor=False)
        names = [spell(key.tonic_fifths) for key in circle(mode)]
        _matrices(subject, lambda run, mode=mode: run.keys[mode].distances, names, key=mode)
        st.markdown(findings.key_finding(subject, mode))
    st.caption(f"{CONTROLS_NOTE} Each chart has its own scale.")
    st.caption(
        "The preludes are from the Well-Tempered Clavier I, as encoded in When in Rome "
        "(Mark Gotham and contributors, CC BY-SA 4.0). Our embeddings were not trained on them."
    )


def show_analogy(subject: Experiments, link: HarmonyLink) -> None:
    """One analogy, how often each method is right, and the angles between progressions."""
    question, score = st.columns([2, 3], gap="large")
    with question, problems():
        _ask_analogy(subject, link)
    with score:
        chart(analogy_figure(with_controls(subject)), key="analogies")
    st.markdown(findings.analogy_finding(subject))

    st.subheader("Is a progression one direction?", anchor=False)
    widgets.segmented_control(link.progression, "Degrees between its vectors in each two keys")
    progression = link.progression.value
    names = [chord_name(each) for each in transposed(PROGRESSIONS[progression][0], FIFTHS)]
    _matrices(subject, lambda run: run.angles[progression], names, key="angles", unit="°")
    st.markdown(findings.angle_finding(subject, progression))
    st.caption(CONTROLS_NOTE)


def _outcomes_table(subject: Experiments, mode: Mode) -> str:
    rows = ["| Vectors | Keys | Margin |", "|---|---|--:|"]
    for run in with_controls(subject):
        result = run.chords[mode]
        margin = "" if np.isnan(result.mean_margin) else f"{result.mean_margin:z.3f}"
        rows.append(f"| {run.label} | {result.outcome} | {margin} |")
    return "\n".join(rows)


def _ask_analogy(subject: Experiments, link: HarmonyLink) -> None:
    chords = {"Chord": link.a, "is to": link.b, "as": link.c}
    with st.container(horizontal=True):
        for label, choice in chords.items():
            widgets.selectbox(choice, label, width=100)
    a, b, c = (each.value for each in chords.values())
    answer = solve_analogy(subject.embedding, a, b, c, count=3)
    key = implied_key(parse_chord(c))
    if answer.expected is None:
        st.markdown(f"No transposition takes {a} to {c}, so only adding answers.")
    else:
        st.markdown(
            f"{a} is to {b} as {c} is to **{chord_name(answer.expected, key)}**, in theory."
        )
        st.markdown(_verdict(f"Rotating {b}", answer.by_rotating, answer.expected, key))
    st.markdown(_verdict(f"Adding, {b} − {a} + {c},", answer.by_adding, answer.expected, key))
    if answers := answer.by_rotating or answer.by_adding:
        asked = map(subject.embedding.require, (a, b, c))
        st.caption(f"Hear {a}, {b}, {c}, {chord_name(answers[0].slice, key)}")
        player(chords_mp3(*asked, answers[0].slice), key="analogy")


def _verdict(method: str, answers: list[Neighbour], expected: int | None, key: Key | None) -> str:
    if not answers:
        return f"{method} has no other slice to give."
    best, *others = (chord_name(each.slice, key) for each in answers)
    badge = ":green-badge[right]" if answers[0].slice == expected else ":orange-badge[wrong]"
    then = ", ".join(others)
    return f"{method} gives **{best}** {badge if expected else ''} :gray[next: {then}]"


def _matrices(
    subject: Experiments,
    values: Callable[..., np.ndarray],
    names: list[str],
    *,
    key: str,
    unit: str = "",
) -> None:
    runs = [subject, *map(shipped_experiments, _DRAWN_CONTROLS)]
    for index, (column, run) in enumerate(zip(st.columns(len(runs)), runs, strict=True)):
        title = f"Control: {run.label.lower()}" if index else run.label
        with column:
            chart(matrix_figure(values(run), names, title=title, unit=unit), key=f"{key}-{index}")
