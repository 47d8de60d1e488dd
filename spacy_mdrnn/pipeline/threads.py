"""One torch thread in each worker process.

A forked child inherits the state of its parent's thread pool but none of its threads, and
hangs in its first parallel operation. Spawned workers would fight over the cores.
"""

import multiprocessing
import os
from functools import cache

import torch


def _use_one_thread() -> None:
    if torch.get_num_threads() != 1:
        torch.set_num_threads(1)


@cache
def guard_forks() -> None:
    """Called when a component is made: a program that only imports us is left alone."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)


def guard_worker() -> None:
    if multiprocessing.parent_process() is not None:
        _use_one_thread()
