"""A tune's shape, as the training music teaches it: its length, phrases and repetitions."""
