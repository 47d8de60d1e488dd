"""What a long job tells its user. It all goes through the logger `spacy_mdrnn`.

At the level INFO, which `spacy_mdrnn.api` sets, there are messages and progress bars. A
program turns both off by raising that level.
"""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

ItemT = TypeVar("ItemT")

logger = logging.getLogger("spacy_mdrnn")
# Without a terminal, a stage logs its progress after so many seconds, and then so often.
_FIRST_SECONDS, _LATER_SECONDS = 5, 30


class Console(logging.Handler):
    """Prints above the progress bars, unless the program has set up logging of its own."""

    # A command whose result goes to standard output sends its messages elsewhere.
    stream_name = "stdout"

    def emit(self, record: logging.LogRecord) -> None:
        if not any(type(other) is logging.StreamHandler for other in logging.root.handlers):
            stream = getattr(sys, self.stream_name)
            tqdm.write(self.format(record), stream)
            stream.flush()


console = Console()


def show_messages() -> None:
    logger.addHandler(console)
    if logger.level == logging.NOTSET:
        logger.setLevel(logging.INFO)


def progress(
    items: Iterable[ItemT],
    stage: str,
    unit: str,
    *,
    total: int | None = None,
    done: int = 0,
) -> Iterator[ItemT]:
    """Gives the items, with a bar on a terminal, and elsewhere a line in the log now and then."""
    if not logger.isEnabledFor(logging.INFO):
        yield from items
        return
    start = time.monotonic()
    due = start + _FIRST_SECONDS
    with tqdm(
        items, stage, total, False, unit=f" {unit}", disable=None, initial=done
    ) as bar:
        for count, item in enumerate(bar, 1):
            yield item
            if bar.disable and (now := time.monotonic()) >= due:
                due = now + _LATER_SECONDS
                line = f"{stage}: {done + count:,} {unit}"
                if bar.total and (left := bar.total - done - count) > 0:
                    seconds = tqdm.format_interval((now - start) / count * left)
                    line += f" of {bar.total:,}, about {seconds} left"
                logger.info(line)
