"""Train the neural model's network and write its weights. Then run training.markov_mixers."""

import io

import click
import numpy as np

from musiclib.files import replace_file
from musiclib.models.neural.inference import WEIGHTS_FILE
from training.neural.fit import fit
from training.neural.tunes import read_collections, reported_melodies, split_tunes


@click.command(help=__doc__)
@click.option("--steps", default=2600, show_default=True, help="Batches to train on.")
def main(steps: int) -> None:
    tunes = split_tunes(read_collections(), reported_melodies()).training
    click.echo(f"{len(tunes):,} tunes, {sum(map(len, tunes)):,} notes")
    for bits, weights in fit(tunes, steps=steps):
        click.echo(f"{bits:.3f} bits per pitch in training")
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **weights)
        replace_file(WEIGHTS_FILE, file.getvalue())


if __name__ == "__main__":
    main()
