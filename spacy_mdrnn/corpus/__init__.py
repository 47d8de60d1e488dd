"""Annotation files to Docs: one reader for each format, and one aligner."""
