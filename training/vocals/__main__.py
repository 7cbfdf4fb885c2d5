"""Train the vocal detectors, and write their files into the package."""

import json
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
import torch

from musiclib.errors import MusiclibError
from musiclib.files import replace_file
from musiclib.vocals.detect import CALIBRATION_FILE
from musiclib.vocals.detectors.network import MODEL_FILE
from musiclib.vocals.detectors.yamnet import REGRESSOR_FILE
from training.vocals import folds, regressor, stages
from training.vocals.clips import FOLDS, Clip, corrected_clips, labelled_clips
from training.vocals.export import export
from training.vocals.games import game_clips
from training.vocals.hard_negatives import hard_negatives
from training.vocals.leads import lead_clips
from training.vocals.mixing import Mixer
from training.vocals.resinging import resung_clips
from training.vocals.riffs import riff_clips
from training.vocals.scoring import calibrate
from training.vocals.speech import speech_clips

BASE_BATCHES = 30_000
FINE_TUNE_BATCHES = 3_000


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--corrections",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of recordings, each beside the .csv or .txt labels that the page exported.",
)
@click.option("--base-batches", default=BASE_BATCHES, show_default=True)
@click.option("--fine-tune-batches", default=FINE_TUNE_BATCHES, show_default=True)
def main(work: Path, corrections: Path | None, base_batches: int, fine_tune_batches: int) -> None:
    try:
        corrected = list(corrected_clips(corrections)) if corrections else []
    except MusiclibError as error:
        raise click.ClickException(str(error)) from error
    labelled, speech = labelled_clips(), list(speech_clips())
    recorded = [*labelled, *game_clips()]
    clips = [*recorded, *speech, *resung_clips(labelled + speech), *lead_clips(), *riff_clips()]

    torch.set_num_threads(1)  # The other core mixes.
    base = stages.train_base(clips, base_batches, work)
    clips += hard_negatives(base, clips)

    def fine_tune(training_clips: list[Clip], path: Path) -> None:
        model = stages.fine_tune(base, training_clips, fine_tune_batches)
        replace_file(path, export(model, Mixer(training_clips, seed=0).batch(128)[0]))

    for fold in range(FOLDS):  # Corrections stay out of these: their artists are not known.
        fine_tune([clip for clip in clips if clip.fold != fold], folds.fold_file(fold))
    fine_tune(clips + corrected, MODEL_FILE)

    np.save(REGRESSOR_FILE, regressor.fit(recorded + corrected))
    calibrations = {
        "network": asdict(calibrate(folds.cross_validate(recorded))),
        "yamnet": asdict(calibrate(regressor.cross_validate(recorded))),
    }
    text = json.dumps({"version": 1} | calibrations, indent=1)
    replace_file(CALIBRATION_FILE, f"{text}\n".encode())


if __name__ == "__main__":
    main()
