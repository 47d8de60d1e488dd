"""The steps that build the ready pipelines."""
