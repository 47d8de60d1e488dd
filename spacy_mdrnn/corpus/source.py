"""A file for a format to read, with the user's options and the count of what is found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..files.finding import find_files
from ..files.input_file import InputFile
from .options import ReadOptions
from .tally import Tally

PASSED_OVER = "files passed over: hidden, empty, excluded, or no annotations"


@dataclass(frozen=True, eq=False)
class Source(InputFile):
    options: ReadOptions = ReadOptions()
    tally: Tally = field(default_factory=Tally)


def find_sources(
    path: Path, options: ReadOptions, tally: Tally, outputs: Iterable[Path] = ()
) -> list[Source]:
    files = find_files(
        path,
        options.encoding,
        patterns=options.exclude,
        outputs=outputs,
        pass_over=partial(tally.note, PASSED_OVER),
    )
    return [Source(**vars(file), options=options, tally=tally) for file in files]
