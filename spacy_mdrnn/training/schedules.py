"""MGEPN's learning rate."""

from collections.abc import Iterable
from itertools import count

from thinc.api import registry

from ..errors import InputError


@registry.schedules("spacy-mdrnn.EpochDecay.v1")
def epoch_decay(initial_rate: float, decay: float, steps_per_epoch: int) -> Iterable[float]:
    """A steady rate, multiplied by `decay` after each epoch."""
    if steps_per_epoch < 1:
        raise InputError(f"steps_per_epoch must be at least 1, not {steps_per_epoch}.")
    return (initial_rate * decay ** (step // steps_per_epoch) for step in count())
