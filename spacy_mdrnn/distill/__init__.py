"""From plain text and a teacher to a model-labelled corpus."""
