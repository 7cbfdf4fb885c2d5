"""Variable-order Markov models of melodies and chords: counting, predicting and composing."""
