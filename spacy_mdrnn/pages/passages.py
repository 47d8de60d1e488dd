"""A record as the entries of a page. A long text is cut, so that it can be drawn bit by bit."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from . import drawn

_CHARACTERS = 1500  # in an entry, at least
# The places to cut, from the best to the worst.
_BREAKS = [
    re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"[.!?]\s", r"\s", r"(?s).")
]


def entries(
    heading: str, text: str, spans: Sequence[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    """No span is cut."""
    spans = sorted(spans, key=lambda span: span["start"])
    starts = [span["start"] for span in spans]
    # For each number of spans, how far those first ones reach.
    reach = list(accumulate((span["end"] for span in spans), max, initial=0))

    def next_cut(least: int) -> int:
        for pattern in _BREAKS if least + _CHARACTERS < len(text) else ():
            for match in pattern.finditer(text, least, least + _CHARACTERS):
                if reach[bisect_left(starts, match.end())] <= match.end():
                    return match.end()
        return len(text)

    start = 0
    while True:
        end = next_cut(start + _CHARACTERS)
        inside = spans[bisect_left(starts, start) : bisect_left(starts, end)]
        yield {
            "heading": heading,
            "continues": start > 0,
            "text": text[start:end],
            "rows": {"": [drawn(span, start) for span in inside]},
        }
        if (start := end) == len(text):
            return
