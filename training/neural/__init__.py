"""Training the neural model: ``python -m training.neural``."""
