"""The stages of the tuned default models. `engine/` must give the same results."""
