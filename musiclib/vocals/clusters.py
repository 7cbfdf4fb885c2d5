"""Flattening a recording's embeddings to a map."""

import numpy as np

from musiclib.vocals.detect import Analysis
from musiclib.vocals.features import each_second


def window_map(analysis: Analysis) -> np.ndarray:
    """Each second's place on the first two principal components, as (seconds, 2).

    Silent seconds have no say in the components.
    """
    embeddings = analysis.embeddings.astype(np.float32)
    heard = embeddings[~each_second(analysis.silent)]
    if len(heard) < 2:
        return np.zeros((len(embeddings), 2))
    centre = heard.mean(axis=0)
    components = np.linalg.svd(heard - centre, full_matrices=False).Vh[:2]
    return (embeddings - centre) @ components.T
