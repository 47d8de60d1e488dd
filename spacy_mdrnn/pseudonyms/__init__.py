"""Hiding the people in a text behind placeholders, and bringing them back."""
