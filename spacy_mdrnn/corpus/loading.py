"""Loading a pipeline onto the device that a command was given."""

from pathlib import Path

import spacy
from spacy.language import Language


def load_on(gpu_id: int, name: str | Path) -> Language:
    """A negative `gpu_id` leaves the device as it is, which is at first the CPU."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    return spacy.load(name)
