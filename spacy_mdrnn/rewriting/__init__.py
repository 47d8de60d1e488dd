"""Changing a text by its offsets, where we are sure of the change."""
