"""The errors that every folder may raise, and that the commands show without a traceback."""

from thinc.compat import has_torch


class InputError(ValueError):
    """A fault in what the user gave. The message names the file, the place and the cause."""


def require_torch(purpose: str = "Training") -> None:
    if not has_torch:
        raise ImportError(
            f"{purpose} needs PyTorch, which is not installed. Run: pip install torch"
        )
