"""From a string to the segments that a network reads: tokens, layout and breaks."""
