"""``musiclib vocals``: where the singing is, in any number of recordings."""

import json
import os
import sys
from functools import cache, partial
from typing import TYPE_CHECKING

import click

from musiclib.errors import MusiclibError
from musiclib.vocals.detectors.registry import DEFAULT_DETECTOR, DETECTORS

if TYPE_CHECKING:
    from musiclib.vocals.summary import Summary
    from musiclib.vocals.timeline import Timeline


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each file.")
@click.option(
    "--detector",
    type=click.Choice(list(DETECTORS)),
    default=DEFAULT_DETECTOR,
    show_default=True,
    help=" ".join(f"{name}: {each.description}" for name, each in DETECTORS.items()),
)
@click.option(
    "--smoothing",
    type=click.FloatRange(0, 100),
    default=1,
    show_default=True,
    help="More gives fewer, longer segments; 0 follows the raw curve.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Also write one recording's segments: .csv, .txt for Audacity, or .cue for its sections.",
)
@click.option("--sections", is_flag=True, help="Write the sections to FILE, not the segments.")
@click.option("--table", metavar="FILE.csv", help="Also write a row for each recording.")
def vocals(
    paths: tuple[str, ...],
    as_json: bool,
    detector: str,
    smoothing: float,
    output: str | None,
    sections: bool,
    table: str | None,
) -> None:
    """Find the vocal and instrumental parts of recordings.

    PATHS are audio or video files, or folders of them.
    """
    # Each core gets its own file. NumPy's threads would only spin, so this comes before its import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from musiclib.audio.decode import AUDIO_SUFFIXES
    from musiclib.files import check_output, find_files, replace_file
    from musiclib.parallel import map_files
    from musiclib.progress import above_progress_bar
    from musiclib.vocals.labels import label_suffix, write_labels
    from musiclib.vocals.summary import Summary, summary_table

    files = find_files(paths, AUDIO_SUFFIXES)
    if output is not None:
        check_output(output, files)
        label_suffix(output)
        if len(files) > 1:
            raise MusiclibError("--output takes one recording; for several, use --table or --json.")
    elif sections:
        raise MusiclibError("--sections needs --output; --json always has the sections.")
    if table is not None:
        check_output(table, files)
        if not table.lower().endswith(".csv") or table == output:
            raise MusiclibError("--table needs a file of its own that ends in .csv.")
    _warm_up(detector)  # A failed download is told once, and not for every file.
    job = partial(_detect, detector=detector, smoothing=smoothing)
    rows = []
    for file, result in zip(files, map_files(job, files, progress=True), strict=True):
        with above_progress_bar():
            if isinstance(result, MusiclibError):
                click.echo(result, err=True)
                rows.append(Summary(file, "unread", error=str(result)))
                continue
            timeline, row = result
            rows.append(row)
            if output is not None:
                write_labels(timeline, output, sections=sections, recording=file)
            fields = {"file": file} | timeline.as_dict()
            click.echo(
                json.dumps(fields) if as_json else f"{click.format_filename(file)}: {timeline}"
            )
    if table is not None:
        replace_file(table, summary_table(rows))
    sys.exit(int(any(row.error for row in rows)))


def _detect(file: str, *, detector: str, smoothing: float) -> "tuple[Timeline, Summary]":
    from musiclib.vocals.detect import analyse_vocals
    from musiclib.vocals.summary import summarize

    _warm_up(detector)
    analysis = analyse_vocals(file, detector=detector)
    timeline = analysis.timeline(smoothing=smoothing)
    return timeline, summarize(file, analysis, timeline)


@cache
def _warm_up(detector: str) -> None:
    """Run the detector once in this process, with standard error closed off.

    LiteRT announces its first run there, and has no setting to stop that.
    """
    import numpy as np

    from musiclib.vocals.features import SAMPLES_PER_STEP

    predict = DETECTORS[detector].load()
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        list(predict([np.zeros(SAMPLES_PER_STEP, np.float32)]))
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
