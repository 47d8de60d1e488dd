"""The course of a run: batches that fit the size of the corpus, and MGEPN's learning rate."""

import random
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import partial
from itertools import count
from typing import TypeVar

from spacy.training.batchers import minibatch_by_words

from ..errors import InputError


def epoch_decay(initial_rate: float, decay: float, steps_per_epoch: int) -> Iterable[float]:
    """Gives a steady rate, multiplied by `decay` after each epoch."""
    if steps_per_epoch < 1:
        raise InputError(f"steps_per_epoch must be at least 1, not {steps_per_epoch}.")
    return (initial_rate * decay ** (step // steps_per_epoch) for step in count())


ItemT = TypeVar("ItemT", bound=Sized)


def build_batcher(
    steps_per_epoch: int, min_words: int, max_words: int
) -> Callable[[Iterable[ItemT]], Iterator[list[ItemT]]]:
    """Batches of Examples of similar length, sized to give `steps_per_epoch` steps.

    spaCy counts its schedules, patience and evaluations in steps. With the steps of an
    epoch held steady, one set of those numbers serves corpora of very different sizes.
    """
    if steps_per_epoch < 1 or not 1 <= min_words <= max_words:
        raise InputError(
            "The batcher needs steps_per_epoch >= 1 and 1 <= min_words <= max_words, not "
            f"{steps_per_epoch}, {min_words} and {max_words}."
        )
    return partial(_batches, steps=steps_per_epoch, least=min_words, most=max_words)


def _batches(
    examples: Iterable[ItemT], *, steps: int, least: int, most: int
) -> Iterator[list[ItemT]]:
    size = least
    # A stream is held in memory one pool at a time.
    for pool in minibatch_by_words(examples, steps * most, tolerance=0.0):
        size = min(most, max(size, sum(map(len, pool)) // steps))
        # The jitter keeps a batch from meeting the same neighbours in every epoch.
        pool.sort(key=lambda example: len(example) * random.uniform(0.9, 1.1))
        batches = list(minibatch_by_words(pool, size, tolerance=0.0))
        random.shuffle(batches)
        yield from batches
