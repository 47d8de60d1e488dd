"""From a string to tokens, and from tokens to the segments that a network reads."""
