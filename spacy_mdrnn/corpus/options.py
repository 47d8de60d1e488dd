"""What a user can say about how files are read."""

from dataclasses import dataclass
from enum import Enum


class Unit(str, Enum):
    """What character offsets count."""

    CODE_POINTS = "code-points"
    UTF16 = "utf-16"
    BYTES = "bytes"


class Ends(str, Enum):
    EXCLUSIVE = "exclusive"
    INCLUSIVE = "inclusive"


class Misaligned(str, Enum):
    """What becomes of a mention that has an edge inside a token."""

    SPLIT = "split"
    EXPAND = "expand"
    SKIP = "skip"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None leaves a choice to the format."""

    format: str | None = None
    encoding: str = "utf-8"
    exclude: tuple[str, ...] = ()
    offsets: Unit | None = None
    ends: Ends | None = None
    label_names: dict[int, str] | None = None
    text_key: str | None = None
    spans_key: str | None = None
    skip_invalid: bool = False
    fully_labelled: bool = False  # also where a tool showed only one suggested span
