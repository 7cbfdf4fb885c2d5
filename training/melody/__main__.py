"""Train the melody network, write its weights, and print its scores on the validation pieces."""

import io

import click
import numpy as np

from musiclib.files import replace_file
from musiclib.score.melody.learned import learned_line
from musiclib.score.melody.network import WEIGHTS_FILE, shipped_weights
from training.melody.fit import fit
from training.melody.pieces import COLLECTIONS
from training.melody.scoring import f1
from training.melody.views import one_track, unnamed_tracks


@click.command(help=__doc__)
@click.option("--steps", default=13_000, show_default=True, help="Batches to train on.")
def main(steps: int) -> None:
    pieces = {name: list(each.read("training")) for name, each in COLLECTIONS.items()}
    for loss, weights in fit(pieces, steps=steps):
        click.echo(f"Training loss {loss:.4f}")
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **weights)
        replace_file(WEIGHTS_FILE, file.getvalue())

    random = np.random.default_rng(0)
    for name, collection in COLLECTIONS.items():
        scores = [
            [
                f1(view, learned_line(view, shipped_weights()).notes)
                for view in (unnamed_tracks(piece, random), one_track(piece))
            ]
            for piece in collection.read("validation")
        ]
        in_tracks, merged = np.mean(scores, axis=0)
        click.echo(f"{name}: F1 {in_tracks:.3f} in unnamed tracks, {merged:.3f} in one track")


if __name__ == "__main__":
    main()
