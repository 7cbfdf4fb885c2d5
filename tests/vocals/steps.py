import numpy as np


def sung(segments, length_s):
    """Whether each tenth of a second is vocal."""
    times = np.arange(0.05, length_s, 0.1)
    spans = [(each.start_s, each.end_s) for each in segments if each.label == "vocal"]
    return np.array([any(start <= time < end for start, end in spans) for time in times])
