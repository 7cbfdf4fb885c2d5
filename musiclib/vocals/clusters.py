"""Flattening a recording's embeddings to a map."""

import numpy as np

from musiclib.pca import fit_pca
from musiclib.vocals.detect import Analysis
from musiclib.vocals.features import each_second


def window_map(analysis: Analysis) -> np.ndarray:
    """Project each second's embedding onto the first two principal components.

    Parameters
    ----------
    analysis : Analysis
        Its silent seconds are placed too, but the components are fitted without them.

    Returns
    -------
    ndarray, shape (seconds, 2)
    """
    embeddings = analysis.embeddings.astype(np.float32)
    return fit_pca(embeddings[~each_second(analysis.silent)]).transform(embeddings)
