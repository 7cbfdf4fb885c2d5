"""``musiclib vocals``: where the singing is, in any number of recordings."""

import json
import os
import sys
from functools import partial

import click

from musiclib.errors import MusiclibError


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each file.")
@click.option(
    "--detector",
    type=click.Choice(["network", "yamnet"]),
    default="network",
    show_default=True,
    help="Our own network, or the article's YAMNet, which is downloaded once.",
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
    help="Also write one recording's segments: .csv, or .txt for Audacity.",
)
def vocals(
    paths: tuple[str, ...], as_json: bool, detector: str, smoothing: float, output: str | None
) -> None:
    """Find the vocal and instrumental parts of recordings.

    PATHS are audio or video files, or folders of them.
    """
    # Each core gets its own file. NumPy's threads would only spin, so this comes before its import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from tqdm import tqdm

    from musiclib.audio.decode import AUDIO_SUFFIXES
    from musiclib.files import find_files
    from musiclib.parallel import map_files
    from musiclib.vocals.detect import detect_vocals
    from musiclib.vocals.labels import label_format, write_labels

    files = find_files(paths, AUDIO_SUFFIXES)
    if output is not None:
        label_format(output)
        if len(files) > 1:
            raise MusiclibError("--output takes one recording; for several, use --json.")
    _start(detector)
    job = partial(detect_vocals, detector=detector, smoothing=smoothing)
    failed = False
    for file, result in zip(files, map_files(job, files, progress=True), strict=True):
        with tqdm.external_write_mode(nolock=True):
            if isinstance(result, MusiclibError):
                click.echo(result, err=True)
                failed = True
                continue
            if output is not None:
                write_labels(result, output)
            fields = {"file": file} | result.as_dict()
            click.echo(
                json.dumps(fields) if as_json else f"{click.format_filename(file)}: {result}"
            )
    sys.exit(int(failed))


def _start(detector: str) -> None:
    """Run the detector once, so that a failed download is told once and not for every file.

    LiteRT announces its first run on standard error, and has no setting to stop that.
    """
    import numpy as np

    from musiclib.vocals.detect import DETECTORS
    from musiclib.vocals.features import SAMPLES_PER_STEP

    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        list(DETECTORS[detector]([np.zeros(SAMPLES_PER_STEP, np.float32)]))
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
