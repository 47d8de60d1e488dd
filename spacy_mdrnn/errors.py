"""The error that every folder may raise, and that the commands show without a traceback."""


class InputError(ValueError):
    """A fault in what the user gave. The message names the file, the place and the cause."""
