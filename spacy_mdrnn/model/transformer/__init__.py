"""Transformers as tok2vec layers, loaded and saved by spacy-transformers."""
