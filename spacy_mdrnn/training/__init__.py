"""What `spacy train` is given: the Example reader and the batcher."""
