"""Training the vocal detectors. ``python -m training.vocals --help`` tells how."""
