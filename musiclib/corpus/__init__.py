"""Music to learn from: the built-in sets, and the library of scores to download."""
