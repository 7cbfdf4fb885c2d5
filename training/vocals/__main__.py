"""Train the vocal detectors, and write their files into the package."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click
import keras
import numpy as np
from tqdm import tqdm

from musiclib.errors import MusiclibError
from musiclib.files import replace_file
from musiclib.vocals.detect import CALIBRATION_FILE
from musiclib.vocals.network import MODEL_FILE
from musiclib.vocals.yamnet import REGRESSOR_FILE
from training.vocals import folds, network, regressor
from training.vocals.clips import (
    FOLDS,
    Clip,
    corrected_clips,
    game_clips,
    labelled_clips,
    speech_clips,
)
from training.vocals.leads import lead_clips
from training.vocals.mixing import Mixer
from training.vocals.scoring import calibrate

BASE_BATCHES = 15_000
FINISH_BATCHES = 3_000


def train(
    clips: list[Clip], batches: int, *, start: Path | None, seed: int
) -> tuple[keras.Model, Mixer]:
    """Train a new network, or finish the one at ``start`` while the learning rate falls."""
    keras.utils.set_random_seed(seed)
    model, mixer = network.build(), Mixer(clips, seed=seed)
    if start:
        model.load_weights(start)
    losses = network.learn(model, mixer, batches, anneal=start is not None)
    for loss in (bar := tqdm(losses, total=batches, unit="batch", mininterval=10)):
        bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
    return model, mixer


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--corrections",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of recordings, each beside the .csv or .txt labels that the page exported.",
)
@click.option("--base-batches", default=BASE_BATCHES, show_default=True)
@click.option("--finish-batches", default=FINISH_BATCHES, show_default=True)
def main(work: Path, corrections: Path | None, base_batches: int, finish_batches: int) -> None:
    try:
        corrected = list(corrected_clips(corrections)) if corrections else []
    except MusiclibError as error:
        raise click.ClickException(str(error)) from error
    recorded = [*labelled_clips(), *game_clips()]
    clips = [*recorded, *speech_clips(), *lead_clips()]

    # The long first stage hears no artist of any fold, so every fold can start from it.
    base = work / f"base-{base_batches}.weights.h5"
    if not base.exists():
        work.mkdir(parents=True, exist_ok=True)
        untested = [clip for clip in clips if clip.fold is None]
        train(untested, base_batches, start=None, seed=0)[0].save_weights(base)

    finish = partial(train, batches=finish_batches, start=base, seed=1)
    replace_file(MODEL_FILE, network.convert(*finish(clips + corrected)))
    for fold in range(FOLDS):  # Corrections stay out of these: their artists are not known.
        others = [clip for clip in clips if clip.fold != fold]
        replace_file(folds.fold_file(fold), network.convert(*finish(others)))

    np.save(REGRESSOR_FILE, regressor.fit(recorded + corrected))
    calibrations = {
        "network": asdict(calibrate(folds.cross_validate(recorded))),
        "yamnet": asdict(calibrate(regressor.cross_validate(recorded))),
    }
    text = json.dumps({"version": 1} | calibrations, indent=1)
    replace_file(CALIBRATION_FILE, f"{text}\n".encode())


if __name__ == "__main__":
    main()
