"""The stages of MGEPN, the multi-grained entity proposal network."""

from typing import Literal

# How the classifier reads the words around a candidate.
Context = Literal["attention", "plain", "none"]
