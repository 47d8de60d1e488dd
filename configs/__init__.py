"""The shipped configs. This folder is installed as `spacy_mdrnn.configs`."""
