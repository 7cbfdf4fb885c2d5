"""A critic that tells composed tunes from real ones, by simple statistics of each."""
