"""The neural model: a small pretrained transformer, as one more expert beside the viewpoints."""
