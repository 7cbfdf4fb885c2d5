"""Every experiment as one table and one list of findings."""

import math
import textwrap
from dataclasses import dataclass
from itertools import zip_longest

from musiclib.files import StrPath
from musiclib.harmony.experiments import findings
from musiclib.harmony.experiments.analogy import PROGRESSIONS, angles_by_steps
from musiclib.harmony.experiments.replace import DEFAULT_NEIGHBOURS, share_in_key, shares_in_key
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments, with_controls
from musiclib.harmony.names import MODES
from musiclib.harmony.settings import PAPER_CITATION
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import LABELS, EmbeddingLike, load_embedding
from musiclib.score.io.read import read_score
from musiclib.score.model import Score

_LINE_WIDTH = 100
_COLUMN_WIDTH = 8


@dataclass(frozen=True, repr=False)
class Report:
    """Every experiment's results. Printing it gives a table and the findings.

    Attributes
    ----------
    subject : str
        The label of the embedding that was asked about.
    results : dict
        ``results[label][measure]``, for the subject and each embedding that ships.
    findings : list of str
        What the subject's results show.
    """

    subject: str
    results: dict[str, dict[str, float]]
    findings: list[str]

    def as_dict(self) -> dict[str, object]:
        """Prepare the report for JSON.

        Returns
        -------
        dict
            The three attributes, with None for what could not be measured.
        """
        results = {
            label: {name: None if math.isnan(value) else value for name, value in column.items()}
            for label, column in self.results.items()
        }
        return {"subject": self.subject, "results": results, "findings": self.findings}

    def __repr__(self) -> str:
        return f"<Report on {self.subject!r}: {len(self.findings)} findings; print it to read them>"

    def __str__(self) -> str:
        headings = (textwrap.wrap(label, _COLUMN_WIDTH) for label in ["", *self.results])
        rows = [list(line) for line in zip_longest(*headings, fillvalue="")]
        for name in self.results[self.subject]:
            cells = (f"{column[name]:g}".replace("nan", "-") for column in self.results.values())
            rows.append([name, *cells])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = "\n".join(
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in rows
        )
        source = f"The experiments of {PAPER_CITATION}, beside our controls."
        notes = [findings.controls_note(), f"Findings ({self.subject})", *self.findings]
        source, *notes = (textwrap.fill(each, _LINE_WIDTH) for each in [source, *notes])
        return "\n\n".join([source, table, *notes])


def harmony_report(
    embedding: EmbeddingLike = "ours", *, piece: Score | StrPath | None = None
) -> Report:
    """Run every experiment on an embedding, beside those that ship and the controls.

    Parameters
    ----------
    embedding : Embedding, name or path
        As ``load_embedding`` takes it.
    piece : Score or path, optional
        The piece for the replacement experiment, which is left out without one.

    Returns
    -------
    Report

    Examples
    --------
    >>> harmony_report().results["Note overlap"]["Chords: major keys that tie, of 12"]
    12
    """
    if isinstance(embedding, str) and embedding in LABELS:
        subject = shipped_experiments(embedding)
    else:
        subject = Experiments(load_embedding(embedding))
    piece = None if piece is None else read_score(piece)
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
        chords = run.chords[mode]
        measures[f"Chords: {mode} keys that pass, of 12"] = chords.keys_passed
        measures[f"Chords: {mode} keys that tie, of 12"] = chords.keys_tied
        measures[f"Chords: margin, {mode}"] = round(chords.mean_margin, 3) + 0.0  # never -0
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
