"""Scripts that make the files in ``musiclib/data``."""
