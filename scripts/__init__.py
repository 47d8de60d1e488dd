"""The steps of the spaCy project, and the corpora that it knows by name."""
