"""Loading a pipeline onto the device that a command was given."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import InputError


def load_on(gpu_id: int, name: str | Path) -> Language:
    """A negative `gpu_id` leaves the device as it is, which is at first the CPU."""
    try:
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
        return spacy.load(name)
    except ValueError as error:  # spaCy's, for a config or a file that it cannot use
        raise InputError(f"{name}: {error}") from error
