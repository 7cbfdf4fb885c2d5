"""The multiple-viewpoint model: many Markov models of one melody, mixed by learned weights."""
