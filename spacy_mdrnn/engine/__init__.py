"""The default architectures, run from their weights by a kernel in C. It needs no torch."""
