"""Plain torch modules and losses. Nothing here knows of spaCy.

These are what all families of `model/` share. `stages.py` and this file import no torch,
so that a config can be read without it.
"""
