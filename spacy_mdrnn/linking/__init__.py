"""From a proposer's mentions and states to chains: which mentions are the same thing."""
