"""From tokens to the segments that a network reads: the layout, the breaks and the windows."""
