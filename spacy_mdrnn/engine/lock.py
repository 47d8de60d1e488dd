"""The one lock of prediction, which threads hold for the Python work around the kernel.

It guards the word cache. It also makes threads faster: left to the GIL, they would do that
work in slices, finish it together, and then all be in the kernel at once. In turns, one
thread's kernel runs beside another's Python.
"""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

_lock = threading.RLock()


def engine_lock() -> AbstractContextManager[bool]:
    return _lock


@contextmanager
def making_many_objects() -> Iterator[None]:
    """Hold the lock, and let Python's collector of cycles wait until it is released.

    The spans and links of a batch are thousands of small objects, and no garbage. They would
    set off collections that walk through all of torch and spaCy, for a fifth of the time.
    """
    with _lock:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()


def _renew() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    # Other threads do not come along into a fork, so it waits until none is at that work.
    os.register_at_fork(
        before=lambda: _lock.acquire(),
        after_in_parent=lambda: _lock.release(),
        after_in_child=_renew,
    )
