"""Streaming plain or gzipped text."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_BLOCK_CHARACTERS = 100_000


@contextmanager
def named_errors(path: Path, encoding: str) -> Iterator[None]:
    """Faults in reading a file, as errors that name it."""
    try:
        yield
    except UnicodeError:
        raise ValueError(
            f"{path}: not valid {encoding}. Name the file's encoding with --encoding, "
            "such as latin-1, cp1252 or utf-16."
        ) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path}: the gzip file is damaged ({error}).") from None
    except EOFError:
        raise ValueError(f"{path}: the file ends too early. Is it complete?") from None


def read_blocks(path: Path, encoding: str) -> Iterator[str]:
    """The text in pieces of bounded size, however long its lines are. No word is cut."""
    opener = gzip.open if path.suffix == ".gz" else open
    with named_errors(path, encoding), opener(path, "rt", encoding=encoding) as stream:
        rest = stream.read(1).removeprefix("\ufeff")
        while block := stream.read(_BLOCK_CHARACTERS):
            block = rest + block
            # Text without spaces, such as Chinese, is cut wherever the block ends.
            cut = max(block.rfind(" "), block.rfind("\n")) + 1 or len(block)
            yield block[:cut]
            rest = block[cut:]
        yield rest
