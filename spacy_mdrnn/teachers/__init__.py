"""Teachers of any kind behind one interface, and their one resumable pass over a text."""
