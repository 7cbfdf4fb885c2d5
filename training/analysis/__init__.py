"""Training the harmonic analysis network: ``python -m training.analysis``."""
