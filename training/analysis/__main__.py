"""Train the harmonic analysis network on every labelled piece, and write its weights."""

import io

import numpy as np

from musiclib.files import replace_file
from musiclib.harmony.analysis.network import WEIGHTS_FILE
from training.analysis.fit import fit
from training.analysis.pieces import labelled_pieces


def main() -> None:
    pieces = labelled_pieces()
    print(f"{len(pieces)} pieces, {sum(len(each.labels) for each in pieces):,} labels as played")
    weights = {name: each.astype(np.float16) for name, each in fit(pieces).items()}
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **weights)
    replace_file(WEIGHTS_FILE, file.getvalue())


if __name__ == "__main__":
    main()
