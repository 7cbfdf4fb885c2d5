"""Every figure that the project reports. Run ``python -m benchmarks --help``."""
