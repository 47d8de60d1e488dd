"""The one lock of prediction, which threads hold for the Python work around the kernel.

It guards the word cache. It also makes threads faster: left to the GIL, they would do that
work in slices, finish it together, and then all be in the kernel at once. In turns, one
thread's kernel runs beside another's Python.
"""

import os
import threading
from contextlib import AbstractContextManager

_lock = threading.RLock()


def engine_lock() -> AbstractContextManager[bool]:
    return _lock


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
