"""One module for each way in or out of a ``Score``."""
