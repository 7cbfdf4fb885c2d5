"""The Chords, Keys and Analogy tabs: each experiment's result, its finding and its controls."""

from collections.abc import Callable, Iterable

import streamlit as st

from musiclib.harmony.embedding import Neighbour
from musiclib.harmony.experiments import findings
from musiclib.harmony.experiments.analogy import PROGRESSIONS, solve_analogy
from musiclib.harmony.experiments.chords import FAR, NEAR, NUMERALS, numeral_names, numeral_triads
from musiclib.harmony.experiments.keys import circle
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments, with_controls
from musiclib.harmony.names import FIFTHS, chord_name, implied_key, parse_chord, triad
from musiclib.harmony.slices import transposed
from musiclib.score.model import Floats
from musiclib.score.theory import Key, spell
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.harmony.figures import chord_figure, matrices_figure
from musiclib.ui.harmony.layout import end_experiment, require_vectors
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.harmony.progression import play_chords
from musiclib.ui.page import problems

_DRAWN_CONTROLS = ("shuffled-within", "overlap")  # the findings give the others' figures


def show_chords(link: HarmonyLink) -> None:
    """Distances from a chosen tonic to the other triads."""
    subject, key = require_vectors(link), link.tonic.value
    runs = with_controls(subject)
    distances, outcomes = st.columns([2, 1])
    with distances:
        chart(chord_figure(runs, key), key="chords")
    with outcomes:
        widgets.selectbox(link.tonic, "Tonic")
        results = {run.label: run.chords[key.mode] for run in runs}
        _table(
            ("Vectors", "Keys", "Margin"),
            ((label, each.outcome, f"{each.mean_margin:z.3f}") for label, each in results.items()),
        )
    lesson = findings.NO_PROGRESSIONS
    st.markdown(findings.chord_finding(subject, key.mode).replace(lesson, f"**{lesson}**"))
    st.caption("The margin is the gap from the farthest near chord to the nearest far one.")

    home = int(triad(key.tonic, key.mode))
    triads = dict(zip(NUMERALS, numeral_triads(key.tonic).tolist(), strict=True))
    spelled = dict(zip(NUMERALS, numeral_names(key), strict=True))
    for column, numerals in zip(st.columns(2), (NEAR[key.mode], FAR[key.mode]), strict=True):
        with column:
            names = (f"{each} ({spelled[each]})" for each in numerals)
            st.caption(f"Hear {chord_name(home, key)} go to {', '.join(names)}")
            pairs = [chord for each in numerals for chord in (home, triads[each])]
            play_chords(pairs, key=f"chords-{numerals == NEAR[key.mode]}")
    end_experiment(link, subject)


def show_keys(link: HarmonyLink) -> None:
    """The distances between the major keys, or the minor."""
    subject, mode = require_vectors(link), link.mode.value
    names = [spell(key.tonic_fifths) for key in circle(mode)]
    chart(matrices_figure(_drawn(subject, lambda run: run.keys[mode].distances), names), key="keys")
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.segmented_control(link.mode, "Mode", label_visibility="collapsed")
        st.caption(
            "Dark is near. Each of Bach's 24 preludes is moved into all 12 keys, and its slices' "
            "vectors are averaged."
        )
    st.markdown(findings.key_finding(subject, mode))
    end_experiment(link, subject)
    st.caption(
        "The preludes are from the Well-Tempered Clavier I, as encoded in When in Rome "
        "(Mark Gotham and contributors, CC BY-SA 4.0). Our embeddings were not trained on them."
    )


def show_analogy(link: HarmonyLink) -> None:
    """One analogy, how often each method is right, and the angles between progressions."""
    subject = require_vectors(link)
    question, score = st.columns(2, gap="medium")
    with question, problems():
        _ask_analogy(subject, link)
    with score:
        solved = {run.label: run.analogies for run in with_controls(subject)}
        shares = {
            label: (each.by_adding, each.by_adding_among_triads, each.by_rotating)
            for label, each in solved.items()
        }
        _table(
            ("Analogies solved", "Adding", "Adding, triads only", "Rotating"),
            ((label, *(f"{share:.0%}" for share in row)) for label, row in shares.items()),
        )
    st.markdown(findings.analogy_finding(subject))

    with widgets.expander(link.angles, "Is a progression one direction?"):
        if link.angles.value:
            _show_angles(subject, link)
    end_experiment(link, subject)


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
        st.caption(f"Hear {a}, {b}, {c}, {chord_name(answers[0].slice, key)}")
        play_chords([*map(parse_chord, (a, b, c)), answers[0].slice], key="analogy")


def _verdict(method: str, answers: list[Neighbour], expected: int | None, key: Key | None) -> str:
    if not answers:
        return f"{method} has no other slice to give."
    best, *others = (chord_name(each.slice, key) for each in answers)
    badge = ":green-badge[right]" if answers[0].slice == expected else ":orange-badge[wrong]"
    then = ", ".join(others)
    return f"{method} gives **{best}** {badge if expected else ''} :gray[next: {then}]"


def _show_angles(subject: Experiments, link: HarmonyLink) -> None:
    progression = link.progression.value
    names = [chord_name(each) for each in transposed(PROGRESSIONS[progression][0], FIFTHS)]
    angles = _drawn(subject, lambda run: run.angles[progression])
    chart(matrices_figure(angles, names, "°"), key="angles")
    widgets.segmented_control(
        link.progression, "The angle between its vectors in each two keys; dark is small"
    )
    st.markdown(findings.angle_finding(subject, progression))


def _drawn(subject: Experiments, values: Callable[[Experiments], Floats]) -> dict[str, Floats]:
    controls = map(shipped_experiments, _DRAWN_CONTROLS)
    others = {f"Control: {run.label.lower()}": values(run) for run in controls}
    return {subject.label: values(subject)} | others


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    rule = ("---", *["--:"] * (len(head) - 1))
    cells = ([cell * (cell != "nan") for cell in row] for row in (head, rule, *rows))
    st.markdown("\n".join(f"| {' | '.join(row)} |" for row in cells))
