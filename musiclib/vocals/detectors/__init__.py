"""The detectors, which score each moment of a recording for a voice."""
