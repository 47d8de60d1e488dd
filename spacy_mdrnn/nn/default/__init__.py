"""The stages of the tuned default models. `inference/` must give the same results."""
