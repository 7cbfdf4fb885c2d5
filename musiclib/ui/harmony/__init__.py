"""The parts of the Harmony page, one module a tab."""
