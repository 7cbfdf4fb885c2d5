"""Training the network that finds the melody. Run it with ``python -m training.melody``."""
