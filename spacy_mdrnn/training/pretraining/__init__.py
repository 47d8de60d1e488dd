"""Making a base: a default network that has learned to imitate a transformer."""
