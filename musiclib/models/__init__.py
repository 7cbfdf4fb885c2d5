"""Models that predict the next event of a melody, and the measures of how well they do."""
