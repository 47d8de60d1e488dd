"""Sentences whose words each have a tag in one or more layers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ....errors import InputError
from ....spans.tags import is_outside, split_tag, tags_to_spans
from ...document import TokenText
from ...source import Source
from .fields import label_name

# As PARSEME and RONEC write spans: "1:PER" opens the first, and "1" goes on with it.
NUMBERED_SPANS = re.compile(r"\d{1,6}(:[^;]+)?(;\d{1,6}(:[^;]+)?)*")


class Tagged(NamedTuple):
    word: str
    tags: list[str]  # one for each layer
    place: str


def is_tag(cell: str) -> bool:
    return is_outside(cell) or bool(split_tag(cell)[0])


class TagReader:
    """Refuses what would be read as a bare label but is a slip, such as 0 or B_PER."""

    def __init__(self, source: Source, sample: Sequence[str] = ()) -> None:
        self._source = source
        self._prefixed = any(split_tag(tag)[0] for tag in sample)
        self._known: dict[str, str] = {}

    def add_sentence(
        self, text: TokenText, rows: Sequence[Tagged], spaces: Sequence[bool] | None = None
    ) -> None:
        first = len(text.tokens)
        text.add_sentence([row.word for row in rows], spaces)
        for layer in range(len(rows[0].tags) if rows else 0):
            tags = [self.tag(row.tags[layer], row.place) for row in rows]
            for start, end, label in tags_to_spans(tags):
                place = rows[start].place
                text.mentions.append(text.mention(first + start, first + end, label, place))

    def tag(self, cell: str, place: str) -> str:
        if cell not in self._known:
            named = cell.isdecimal() and self._source.options.label_names
            tag = label_name(cell, self._source, place) if named else cell
            self._prefixed |= bool(split_tag(tag)[0])
            # In PER-B beside PER-I, the prefix stands at the end.
            twin = tag[:-1] + {"B": "I", "I": "B"}.get(tag[-1:], "")
            has_twin = tag[-2:-1] in ("-", "_") and twin in self._known
            if not is_tag(tag) and (
                self._prefixed or has_twin or not re.match(r"(?![BI]_)[^\W\d_]", tag)
            ):
                advice = " Numbers need --label-names." if tag.isdecimal() else ""
                raise InputError(
                    f"{place}: {tag[:80]!r} is no tag. Expected O, or a prefix and a label, "
                    f"such as B-PER.{advice}"
                )
            self._known[cell] = tag
        return self._known[cell]
