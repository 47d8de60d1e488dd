"""Plain torch modules and losses. Nothing here knows of spaCy."""
