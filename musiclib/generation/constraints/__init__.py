"""The weights that keep a new tune to its plan and to the habits of its training music."""
