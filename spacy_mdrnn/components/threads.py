"""How many threads torch uses: one in each worker process, and by default one in training.

A forked child inherits the state of its parent's thread pool but none of its threads, and
hangs in its first parallel operation. Spawned workers would fight over the cores. And the
threads of a small operation wait for each other, so one busy core slows all of training.
"""

import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


def _use_one_thread() -> None:
    if (torch := sys.modules.get("torch")) and torch.get_num_threads() != 1:
        torch.set_num_threads(1)


@cache
def guard_forks() -> None:
    """Called when a component is made: a program that only imports us is left alone."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)


def guard_worker() -> None:
    if multiprocessing.parent_process() is not None:
        _use_one_thread()


@contextmanager
def torch_threads(count: int | None) -> Iterator[None]:
    """Use that many threads for a while. None leaves the number as it is."""
    torch = sys.modules.get("torch")
    if torch is None or count in (None, before := torch.get_num_threads()):
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
