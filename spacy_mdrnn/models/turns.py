"""Threads that share the engine take turns at the Python work before and after its kernel.

Left to the GIL, they would do that work in slices, finish it together, and then all be in the
kernel at once. In turns, one thread's kernel runs beside another's Python.
"""

import os
import threading
from contextlib import AbstractContextManager

_turn = threading.RLock()


def in_turn() -> AbstractContextManager[bool]:
    return _turn


def _renew() -> None:
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    # The thread that has the turn does not come along into a fork.
    os.register_at_fork(after_in_child=_renew)
