"""The paper's experiments, and their controls."""
