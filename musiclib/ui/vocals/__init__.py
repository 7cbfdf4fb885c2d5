"""The parts of the Vocals page."""
