"""Plain torch modules and losses. Nothing here knows of spaCy.

What all models share lies at the top, and each family has a folder. `stages.py` and the
`__init__.py` files import no torch, so that a config can be read without it.
"""
