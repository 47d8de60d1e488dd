"""Scores by character offset, and the evaluation of whole pipelines."""
