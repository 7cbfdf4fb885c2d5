"""Every experiment as one table and one list of findings."""

import math
import textwrap
from dataclasses import dataclass

from musiclib.files import StrPath
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments import findings
from musiclib.harmony.experiments.analogy import PROGRESSIONS, angles_by_steps
from musiclib.harmony.experiments.keys import MODES
from musiclib.harmony.experiments.replace import DEFAULT_NEIGHBOURS, share_in_key, shares_in_key
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments, with_controls
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import LABELS, load_embedding
from musiclib.score.model import Score

_LINE_WIDTH = 100


@dataclass(frozen=True)
class Report:
    """``results[embedding's label][measure]``, and the findings for the embedding asked about."""

    subject: str
    results: dict[str, dict[str, float]]
    findings: list[str]

    def as_dict(self) -> dict[str, object]:
        """The report for JSON, with None for what could not be measured."""
        results = {
            label: {name: None if math.isnan(value) else value for name, value in column.items()}
            for label, column in self.results.items()
        }
        return {"subject": self.subject, "results": results, "findings": self.findings}

    def __str__(self) -> str:
        rows = [["", *self.results]]
        for name in self.results[self.subject]:
            cells = (f"{column[name]:g}".replace("nan", "-") for column in self.results.values())
            rows.append([name, *cells])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = "\n".join(
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in rows
        )
        paragraphs = (textwrap.fill(each, _LINE_WIDTH) for each in self.findings)
        return "\n\n".join([table, f"Findings ({self.subject})", *paragraphs])


def harmony_report(
    embedding: Embedding | StrPath = "ours", *, piece: Score | None = None
) -> Report:
    """Run every experiment on an embedding, its file or its name, beside those that ship.

    The replacement experiment runs on ``piece``, if there is one.
    """
    if isinstance(embedding, str) and embedding in LABELS:
        subject = shipped_experiments(embedding)
    else:
        subject = Experiments(
            embedding if isinstance(embedding, Embedding) else load_embedding(embedding)
        )
    compared = [subject, *map(shipped_experiments, LABELS)]
    sentences = [
        *(findings.chord_finding(subject, mode) for mode in MODES),
        *(findings.key_finding(subject, mode) for mode in MODES),
        *(findings.angle_finding(subject, progression) for progression in PROGRESSIONS),
        findings.analogy_finding(subject),
    ]
    if piece is not None:
        before = share_in_key(beat_slices(piece), piece.key)
        after = [
            shares_in_key(piece, each.embedding, (DEFAULT_NEIGHBOURS,))[0]
            for each in with_controls(subject)
        ]
        sentences.append(findings.replacement_finding(piece.key, DEFAULT_NEIGHBOURS, before, after))
    return Report(
        subject.label, {each.label: _measures(each, piece) for each in compared}, sentences
    )


def _measures(run: Experiments, piece: Score | None) -> dict[str, float]:
    measures: dict[str, float] = {
        "Coverage of the preludes' beats, %": round(100 * run.coverage, 1)
    }
    for mode in MODES:
        measures[f"Chords: {mode} keys that pass, of 12"] = run.chords[mode].keys_passed
    for mode in MODES:
        measures[f"Keys: rank correlation, {mode}"] = round(run.keys[mode].correlation, 3)
    for progression, angles in run.angles.items():
        fifth, *_, tritone = angles_by_steps(angles).mean(axis=1).round(1).tolist()
        measures[f"Angle of {progression}, keys a fifth apart"] = fifth
        measures[f"Angle of {progression}, keys a tritone apart"] = tritone
    measures["Analogy: solved by adding, %"] = round(100 * run.analogies.by_adding, 1)
    among_triads = run.analogies.by_adding_among_triads
    measures["Analogy: by adding, among triads only, %"] = round(100 * among_triads, 1)
    measures["Analogy: solved by rotating, %"] = round(100 * run.analogies.by_rotating, 1)
    if piece is not None:
        counts = (1, 5, DEFAULT_NEIGHBOURS, 20)
        for count, share in zip(counts, shares_in_key(piece, run.embedding, counts), strict=True):
            measures[f"Replacement from the nearest {count}: in key, %"] = round(100 * share, 1)
    return measures
