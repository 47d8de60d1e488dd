"""The measurements behind the docs. `python -m benchmarks --help` lists them."""
